// What a session's commands have defined. It is kept only in memory, where no command can change it.
import type { Context, ServiceKey } from '../../../core/context.ts';
import { SHELL_VARIABLES } from '../../../core/shell-variables.ts';
import { type Definition, type Definitions, isVariable, keyOf, type Origin, rebased } from './definitions.ts';
import { launchEnvironment } from './launch-environment.ts';
import { setUpOf } from './set-up.ts';

const OF_THE_TOP: ServiceKey<ShellState> = { name: 'shell-state', isInherited: true };
const RECORD = 'shell.defined';
/** Linux gives a process 2 MB for its arguments and variables together, and macOS 1 MB. */
const MAX_CHARS = 400_000;

/** The levels of trust, the highest first. A command sees what was defined at its own level and at higher ones. */
const LEVELS = ['user', 'unconfined', 'confined'] as const satisfies Origin[];
export type Level = (typeof LEVELS)[number];

export class ShellState {
  /** What the user has let run with which definitions. */
  readonly approved = new Set<string>();
  readonly #context: Context;
  readonly #layers: Record<Level, Definitions>;
  #isLost: boolean;

  /** A child that works in the same folder starts with a copy of the top session's. */
  constructor(context: Context) {
    const top = context.service(OF_THE_TOP);
    const copied = top && top.#context.cwd === context.cwd ? top.#layers : undefined;
    this.#context = context;
    this.#layers = {
      user: new Map(copied?.user),
      unconfined: new Map(copied?.unconfined),
      confined: new Map(copied?.confined),
    };
    this.#isLost = context.records(RECORD).at(-1) === true;
    if (context.depth === 0) context.provide(OF_THE_TOP, this);
  }

  /** True once, in a resumed session whose commands had defined something. */
  takeLoss(): boolean {
    const isLost = this.#isLost;
    if (isLost) this.#context.record(RECORD, false);
    this.#isLost = false;
    return isLost;
  }

  /** All that each level sees, the user's set-up and their hooks' variables included. */
  async views(): Promise<Record<Level, Definitions>> {
    const base = new Map(await setUpOf(this.#context));
    const launched = launchEnvironment(this.#context).PATH ?? '';
    for (const [name, given] of Object.entries(this.#context.service(SHELL_VARIABLES) ?? {})) {
      const value = name === 'PATH' ? rebased(given, launched, base.get(name)?.value ?? launched) : given;
      base.set(name, { kind: 'exported', name, value, origin: 'user' });
    }
    const view = (level: Level): Definitions =>
      this.#layers[level].size === 0 ? base : new Map([...base, ...this.#layers[level]]);
    return { user: view('user'), unconfined: view('unconfined'), confined: view('confined') };
  }

  /** `before` is what the command started with. Gives the names of what there was no room for. */
  keep(changes: readonly Definition[], level: Level, before: Definitions): string[] {
    const sizeOf = ({ value = '' }: Partial<Definition> = {}): number => value.length;
    let room = [...this.#layers.confined.values()].reduce((left, kept) => left - sizeOf(kept), MAX_CHARS);
    const dropped: string[] = [];
    for (const change of changes) {
      const key = keyOf(change);
      const growth = sizeOf(change) - sizeOf(this.#layers.confined.get(key));
      if (growth > room) {
        dropped.push(change.name);
        continue;
      }
      room -= growth;
      for (const each of LEVELS.slice(LEVELS.indexOf(level))) {
        // A folder that is added to the PATH outside the sandbox must not cost confined commands their own.
        const [old, own] = [before.get(key)?.value, this.#layers[each].get(key)];
        const isMerged = each !== level && /PATH$/.test(key) && old && own?.value && own.origin !== level;
        const merged = isMerged && change.value && { ...own, value: rebased(change.value, old, own.value ?? '') };
        this.#layers[each].set(key, merged || change);
      }
    }
    const variables = changes.filter(isVariable).map(({ name, value }) => [name, value]);
    if (level !== 'confined') this.#context.secrets.learn(Object.fromEntries(variables));
    if (changes.length > 0 && this.#context.records(RECORD).at(-1) !== true) this.#context.record(RECORD, true);
    return dropped;
  }
}

const create = (context: Context): ShellState => new ShellState(context);

export const stateOf = (context: Context): ShellState => context.once(create);

/** A variable's value as the shell gives it to commands at that level, if anything has set it since the launch. */
export const shellVariable = async (name: string, level: Level, context: Context): Promise<string | undefined> =>
  (await stateOf(context).views())[level].get(name)?.value;
