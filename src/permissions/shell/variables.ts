import type { Assignment, ParameterExpansionPart, Word } from 'unbash';
import { isSecretName } from '../../core/secrets.ts';
import type { Doubts } from './doubts.ts';
import { type Arg, expand, literal, UNKNOWN } from './words.ts';
import { isHarmlessVariable } from './wrappers.ts';

const MAX_GUESSES = 4;

/** These change how the shell reads or runs all that follows. */
const POTENT_VARIABLE = /^(?:IFS|PS[0-4]|ENV|BASH\w*|PROMPT_COMMAND|SHELLOPTS|GLOBIGNORE|CDPATH|POSIXLY_CORRECT)$/;
const DECLARERS = new Set([
  'declare',
  'typeset',
  'local',
  'export',
  'readonly',
  'read',
  'mapfile',
  'readarray',
  'getopts',
  'let',
  'unset',
]);

const atStart = (home: string): Map<string, Arg[]> => new Map([['HOME', [literal(home)]]]);

/** What is known of a command line's variables as it is read. What is doubtful in their use is noted in `found`. */
export class Variables {
  readonly #found: Doubts;
  readonly #scope: { home: string; variables: Map<string, Arg[]> };
  readonly #looped = new Set<string>();
  readonly #assigned = new Set<string>();
  /** What the line has assigned to variables so far. They may hold something else by the time they are used. */
  readonly #guesses = new Map<string, Arg[]>();

  constructor(home: string, found: Doubts) {
    this.#found = found;
    this.#scope = { home, variables: atStart(home) };
  }

  get hasGuesses(): boolean {
    return this.#guesses.size > 0;
  }

  get isLoopVariableChanged(): boolean {
    return [...this.#looped].some((name) => this.#assigned.has(name));
  }

  expand(word: Word): Arg[] {
    return expand(word, this.#scope);
  }

  /** Another shell does not see the variables of the loops around it. */
  inAnotherShell(read: () => void): void {
    const { home, variables } = this.#scope;
    this.#scope.variables = atStart(home);
    read();
    this.#scope.variables = variables;
  }

  noteAssignment({ name, index, value }: Assignment): void {
    if (index || value.type === 'ArrayValue') this.#found.unknownEffects ??= 'it sets an array';
    else this.#guess(name, value);
    this.assign(name);
  }

  noteExpansion({ parameter, prefix, index, operation }: ParameterExpansionPart): void {
    const isSimple = !operation || ['Remove', 'Replace', 'CaseModification'].includes(operation.type);
    const isDefault = operation?.type === 'Default' && !operation.operator.includes('=');
    if (prefix === '!' || operation?.type === 'Transform' || operation?.type === 'Unknown')
      this.#found.unknownPrograms ??= 'it expands a variable indirectly';
    else if (operation?.type === 'Default' && !isDefault) this.assign(parameter);
    if (index || !(isSimple || isDefault) || isSecretName(parameter))
      this.#found.unknownEffects ??= `it works on $${parameter}`;
  }

  assign(name: string): void {
    this.#assigned.add(name);
    if (POTENT_VARIABLE.test(name)) this.#found.unknownPrograms ??= `it sets ${name}`;
  }

  /** Gives a loop's variable its values, until `unbind`. */
  bind(name: string, values: Arg[] | undefined): void {
    if (this.#scope.variables.has(name) || POTENT_VARIABLE.test(name)) this.assign(name);
    if (!isHarmlessVariable(name, 'shell')) this.#found.unknownEffects ??= `it sets ${name}`;
    this.#looped.add(name);
    this.#scope.variables.set(name, values?.length ? values : [UNKNOWN]);
  }

  unbind(name: string): void {
    this.#scope.variables.delete(name);
  }

  #guess(name: string, word: Word): void {
    const values = [...(this.#guesses.get(name) ?? []), ...this.guessed(word)];
    this.#guesses.set(name, values.filter(({ value }) => value !== undefined).slice(-MAX_GUESSES));
  }

  /** What a word stands for if variables still hold what they were given. Good for stopping it, never for allowing it. */
  guessed(word: Word): Arg[] {
    const guesses = [...this.#guesses].filter(([, values]) => values.length > 0);
    const args = expand(word, { ...this.#scope, variables: new Map([...guesses, ...this.#scope.variables]) });
    return args.map((arg) => ({ ...arg, isLoose: args.length > 1 || arg.value?.includes('\0') }));
  }

  /** Does nothing for a program that sets no variables. */
  declare(program: string, args: Arg[]): void {
    if (!DECLARERS.has(program)) return;
    for (const { text, value } of args) {
      const name = /^[A-Za-z_]\w*(?=\+?=|$)/.exec(value ?? text)?.[0];
      if (name) this.assign(name);
      if (name && !isHarmlessVariable(name, 'shell') && !isHarmlessVariable(name, 'program'))
        this.#found.unknownEffects ??= `it sets ${name}`;
      const isFlag = value?.startsWith('-');
      if (
        isFlag
          ? /[ni]/.test(value ?? '') && ['declare', 'typeset', 'local'].includes(program)
          : !name && /[$`[]/.test(text)
      ) {
        this.#found.unknownPrograms ??= 'it names a variable indirectly';
      }
    }
  }
}
