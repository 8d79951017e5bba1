// What harness puts in a project for a moment, and what everything that looks at the project must see past.

/** Sticky, and not writable by others: a mode that nobody else has a use for. */
export const PLACEHOLDER_MODE = 0o1755;
/** Each confined process that relies on a placeholder keeps a folder in it, with a name that starts so. */
export const HOLD_PREFIX = '.harness-hold-';

/** Whether the sandbox made this folder, to keep a command from creating a protected path. */
export const isPlaceholder = ({ kind, mode }: { kind: string; mode: number }): boolean =>
  kind === 'folder' && (mode & 0o1022) === 0o1000;

/** Whether the name is that of a hold, a file's lock, or a draft that is about to replace a file. */
export const isTransient = (name: string): boolean => /^\.harness-(?:hold-|[\w-]+\.(?:tmp$|lock))/.test(name);
