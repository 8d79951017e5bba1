import type { JsonObject } from './json.ts';

const SECRET_NAME =
  /TOKEN(?!IZER)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|(?<!^GO)PRIVATE|(?:API|ACCESS)KEY|WEBHOOK|CONNECTION_?STRING|MYSQL_PWD|(?:^|_)(?:KEYS?|AUTH|PASS|PAT|DSN|JWT|BEARER)(?:_|$)/;

/** Whether a variable of this name is likely to hold a secret. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) || (name.includes('_') && SECRET_NAME.test(name.toUpperCase()));
}

const SECRET_VALUE = /:\/\/[^/:\s]*:[^/@\s]+@|PRIVATE KEY-----|^authorization:/i;

/** The same for one in the environment, where a lower-case name is no script's own and the value can be seen. */
export function isSecretVariable(name: string, value: string): boolean {
  return SECRET_VALUE.test(value) || (isSecretName(name.toUpperCase()) && !/^GIT_CONFIG_KEY_\d+$/.test(name));
}

/** These lead to the desktop or to an agent that holds keys. */
const DOORS = /^(?:DISPLAY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR|DBUS_\w+|TMUX|GPG_\w+|DOCKER_HOST)$/;

/** The names of those variables that a confined command does not get. */
export function withheldFromSandbox(env: Readonly<Record<string, string | undefined>>): string[] {
  const names = Object.keys(env).filter((name) => isSecretVariable(name, env[name] ?? '') || DOORS.test(name));
  // Git refuses to start with a part of such a list.
  return names.some((name) => name.startsWith('GIT_CONFIG_')) ? [...names, 'GIT_CONFIG_COUNT'] : names;
}

/** What takes a secret's place where there is no way back to it: in a memory, the prompt history or an export. */
export const REMOVED = '[secret removed]';
/** How the name of a stored output ends when it holds masks. */
export const MASKED_OUTPUT = '.masked.txt';

export interface MaskedFile {
  text: string;
  /** Whether this is the mask of one of the file's secrets. */
  isMask(candidate: string): boolean;
  /** Puts the file's own secrets back into a changed `text`. Throws, with what the model needs, for any other mask. */
  restore(edited: string, label: string): string;
}

export interface Revealed {
  name: string;
  value: string;
  /** The file that holds it, where that is known. */
  path?: string;
}

/** What a call has printed, and what it may have touched. */
export interface Printed {
  text: string;
  paths: readonly string[];
  /** Where the relative paths in `text` start. */
  cwd: string;
  mayHaveWrittenAnywhere?: boolean;
  /** `text` has pieces of lines, each after its file's path. */
  hasPieces?: boolean;
}

/** The one filter of a session and its children. Masking is repeatable: masked text comes out as it went in. */
export interface SecretFilter {
  /** The name of the tool that shows a real value. */
  readonly revealTool: string;
  /** For the model and the log: known values and keys of well-known shapes become masks. `command` printed the text. */
  mask(text: string, command?: string): string;
  /** As `mask`, sparing what is in `underReview`: a model that judges a call has to see all of it. */
  maskSideRequest(text: string): string;
  /** The inputs of the calls that hooks and the gate are looking at. */
  readonly underReview: Set<JsonObject>;
  maskFile(path: string, text: string): MaskedFile;
  /** For what is remembered or exported. It also takes out what sentences and command lines give away. */
  scrub(text: string, replacement?: string): string;
  /** The real masks in `text`, and not what only looks like one. */
  masksIn(text: string): string[];
  lookUp(mask: string): Revealed | undefined;
  /** Learns the secrets among variables or settings. */
  learn(values: object | undefined): void;
  /** Catches up with the project's secret files, and with those among `paths`. It is cheap to call often. */
  readFiles(paths?: readonly string[]): Promise<void>;
  /** Learns what it takes to mask that output. */
  afterCall(printed: Printed): Promise<void>;
}
