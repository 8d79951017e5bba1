// Variables, functions and aliases: how a shell is made to list them, and how a list is read.
import { mayDefineCommand, mayDefineVariable } from './names.ts';

/** `user` is a hook, or a command that the user typed. The last two are the model's commands. */
export type Origin = 'setUp' | 'user' | 'unconfined' | 'confined';

export interface Definition {
  /** A `private` variable is one that is not exported. */
  kind: 'exported' | 'private' | 'function' | 'alias';
  name: string;
  /** Of a function, its whole definition. Absent for what has been unset. */
  value: string | undefined;
  origin: Origin;
}

/** By `keyOf`, under which a variable goes by its name. */
export type Definitions = Map<string, Definition>;

export const isVariable = ({ kind }: Definition): boolean => kind === 'exported' || kind === 'private';

export const keyOf = ({ kind, name }: Pick<Definition, 'kind' | 'name'>): string =>
  kind === 'function' || kind === 'alias' ? `${kind} ${name}` : name;

export const definitionsOf = (list: Iterable<Definition>): Definitions =>
  new Map(Array.from(list, (definition) => [keyOf(definition), definition]));

/** A list is `NAME=value` and a NUL for each, as `env -0` prints. Other kinds have a mark in front. */
const KINDS: Record<string, Definition['kind']> = { '': 'exported', '-': 'private', '(': 'function', '~': 'alias' };

export const LIST_IN_BASH = [
  `( set +aeux; unset IFS; __harness_x=$(export -p); set -B; eval 'set --' '"\${!'{{A..Z},{a..z},_}'@}"'`,
  `for __harness; do case $__harness_x in *"x $__harness="*) ;; *) printf -- -;; esac`,
  `case $__harness in __harness*) printf '\\0';; *) printf '%s=%s\\0' "$__harness" "\${!__harness}";; esac; done`,
  `set -f; for __harness in $(declare -F); do case $__harness in declare|-*) ;;`,
]
  .join('; ')
  .concat(` *) printf '(%s=' "$__harness"; declare -f "$__harness"; printf '\\0';; esac; done )`);

/** Where there is no bash, only exported variables are listed. */
export const LIST_IN_SH = '/usr/bin/env -0';

export function readList(records: readonly string[], origin: Origin): Definitions {
  return definitionsOf(
    records.flatMap((record) => {
      const [head, mark = '', name = ''] = /^([-(~]?)([^=\n]+)=/.exec(record) ?? [];
      const kind = KINDS[mark];
      if (!head || !kind) return [];
      const definition = { kind, name, value: record.slice(head.length), origin };
      return isVariable(definition) && !mayDefineVariable(name) ? [] : definition;
    }),
  );
}

export const mayBeKept = (definition: Definition): boolean =>
  isVariable(definition) || mayDefineCommand(definition.name);

export const wordsIn = (text: string): Set<string> => new Set(text.match(/\w+/g));

/**
 * What differs in `after`. A variable that is not exported counts only if a function uses it, as `deactivate` does the
 * PATH that it is to put back.
 */
export function changesBetween(before: Definitions, after: Definitions, origin: Origin): Definition[] {
  const functions = [...after.values()].flatMap(({ kind, value = '' }) => (kind === 'function' ? value : []));
  const used = wordsIn(functions.join('\n'));
  const kept = definitionsOf([...after.values()].filter(({ kind, name }) => kind !== 'private' || used.has(name)));
  const isNew = ([key, { kind, value }]: [string, Definition]): boolean =>
    before.get(key)?.kind !== kind || before.get(key)?.value !== value;
  const isGone = ([key, { kind }]: [string, Definition]): boolean => !(kind === 'private' ? after : kept).has(key);
  return [
    ...[...kept].filter(isNew).map(([, definition]) => ({ ...definition, origin })),
    ...[...before].filter(isGone).map(([, definition]) => ({ ...definition, value: undefined, origin })),
  ];
}

/** `changed`, which is `old` with folders added around it, as it would be had it been made from `other`. */
export const rebased = (changed: string, old: string, other: string): string =>
  `:${changed}:`.replace(`:${old}:`, () => `:${other}:`).slice(1, -1);

export interface UserShell {
  kind: 'bash' | 'zsh' | 'fish';
  program: string;
  /** Its start-up files that exist, in the order in which it reads them. */
  files: string[];
}
