import { type MaybePromise, unlessAborted, within } from './async.ts';
import { messageOf } from './errors.ts';
import type { Context, Extension, HookName, Hooks, HookTypes } from './extension.ts';

/** These run when a turn or session is already over, so a time limit bounds them instead of an interrupt. */
const CLOSING_HOOKS: readonly HookName[] = ['afterTurn', 'close'];
const CLOSING_LIMIT_MS = 5000;

/** One session's extensions: loads each when it is due, and keeps its failures from reaching the loop. */
export class HookRunner {
  readonly #extensions: readonly Extension[];
  readonly #context: Context;
  readonly #loaded = new Map<Extension, Promise<Hooks | undefined>>();

  constructor(extensions: readonly Extension[], context: Context) {
    this.#extensions = extensions;
    this.#context = context;
  }

  /** Loads the extensions that wait for no particular hook. */
  async wake(): Promise<void> {
    for (const extension of this.#extensions) {
      if (!extension.wakeOn) await unlessAborted(this.#load(extension), this.#context.signal);
    }
  }

  /** Runs a hook of every extension in turn, and gives the answers of those that had one. */
  async run<Name extends HookName>(name: Name, event: HookTypes[Name][0]): Promise<HookTypes[Name][1][]> {
    const answers: HookTypes[Name][1][] = [];
    for (const extension of this.#extensions) {
      if (!this.#loaded.has(extension) && !extension.wakeOn?.includes(name)) continue;
      const work = this.#guarded(extension, async () => (await this.#load(extension))?.[name]?.(event));
      const answer = await (CLOSING_HOOKS.includes(name)
        ? within(CLOSING_LIMIT_MS, work)
        : unlessAborted(work, this.#context.signal));
      if (answer) answers.push(answer);
    }
    return answers;
  }

  async promptSections(): Promise<string[]> {
    const sections = this.#extensions.map((extension) =>
      this.#guarded(extension, () => extension.prompt?.(this.#context)),
    );
    return (await unlessAborted(Promise.all(sections), this.#context.signal)).flatMap((section) => section || []);
  }

  #load(extension: Extension): Promise<Hooks | undefined> {
    const hooks =
      this.#loaded.get(extension) ??
      this.#guarded(extension, async () => (await extension.load?.(this.#context)) ?? undefined);
    this.#loaded.set(extension, hooks);
    return hooks;
  }

  async #guarded<T>(extension: Extension, work: () => MaybePromise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!this.#context.signal.aborted)
        this.#context.ui.warn(`Extension ${extension.name} failed: ${messageOf(error)}`);
      return undefined;
    }
  }
}
