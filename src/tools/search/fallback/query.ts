import { parseArgs } from 'node:util';

const flag = { type: 'boolean' } as const;
const text = { type: 'string' } as const;
const list = { type: 'string', multiple: true } as const;

const FLAGS = {
  files: flag,
  follow: flag,
  'files-with-matches': flag,
  count: flag,
  regexp: text,
  'ignore-case': flag,
  'only-matching': flag,
  'no-line-number': flag,
  context: text,
  'before-context': text,
  'after-context': text,
  'max-columns': text,
  multiline: flag,
  glob: list,
  type: text,
  'type-add': list,
  'no-ignore': flag,
  // These say what is done in any case.
  null: flag,
  sort: text,
  engine: text,
  crlf: flag,
  'line-number': flag,
  'no-heading': flag,
  'max-columns-preview': flag,
  'multiline-dotall': flag,
} as const;

/** Throws for a flag of ripgrep's that has no counterpart here. */
export const parseQuery = (args: string[]) => parseArgs({ args, options: FLAGS }).values;

export type Query = ReturnType<typeof parseQuery>;

export const needsRipgrep = (what: string, instead = 'search another way'): Error =>
  new Error(`${what} needs ripgrep, which this host lacks. Install it there, or ${instead}.`);
