import { type MaybePromise, messageOf, unlessAborted, within } from '../util/index.ts';
import type { Context } from './context.ts';
import type { HookName, Hooks, HookTypes } from './hook-types.ts';

/** As much of an extension as runs in a session. */
export interface HookSource {
  name: string;
  /** Changes with its code, so that its section of the prompt is asked for again. */
  revision?: string;
  /** Its `afterTool` hides nothing from the model, so an interrupt may skip it. */
  onlyAppends?: boolean;
  /** A section of the system prompt. Asked for once, when the prompt is fixed. */
  prompt?(context: Context): MaybePromise<string | undefined>;
  /** Puts off `load` until one of these hooks is due. By default it runs before the session's first hook or command. */
  wakeOn?: readonly HookName[];
  /** Called at most once for each session. Keep the session's state in its closure. */
  // biome-ignore lint/suspicious/noConfusingVoidType: an extension need not have hooks
  load?(context: Context): MaybePromise<Hooks | undefined | void>;
}

/** How long `afterTool` and `afterTurn` may go on once there has been an interrupt, and how long `close` may take at all. */
const AFTER_INTERRUPT_MS = 1000;
const CLOSING_LIMIT_MS = 5000;

/** A guard that breaks must let nothing through. */
function answerOnFailure(name: HookName, { name: extension }: HookSource): { refuse: string } | undefined {
  const isGuard = name === 'beforeTool' || name === 'beforePrompt';
  return isGuard ? { refuse: `the extension ${extension} failed to check it` } : undefined;
}

type Answer<Name extends HookName> = HookTypes[Name][1];
export type BoundHook<Name extends HookName> = (event: HookTypes[Name][0]) => Promise<Answer<Name> | undefined>;

/** What stands in for an extension that failed to load, and has said in `wakeOn` what it guards. */
function closedGuards(extension: HookSource): Hooks {
  const guards = (name: HookName): boolean => extension.wakeOn?.includes(name) === true;
  return {
    ...(guards('beforePrompt') && { beforePrompt: () => answerOnFailure('beforePrompt', extension) }),
    ...(guards('beforeTool') && { beforeTool: () => answerOnFailure('beforeTool', extension) }),
    ...(guards('afterTool') && !extension.onlyAppends && { afterTool: () => ({ withhold: true as const }) }),
  };
}

/** One session's extensions: loads each when it is due, and keeps its failures from reaching the loop. */
export class HookRunner {
  #extensions: readonly HookSource[];
  readonly #context: Context;
  readonly #loaded = new Map<HookSource, Promise<Hooks | undefined>>();
  /** Those that have finished loading. Most have no hook of a given name, and are then not asked at all. */
  readonly #ready = new WeakMap<HookSource, Hooks | undefined>();
  #isClosed = false;

  constructor(extensions: readonly HookSource[], context: Context) {
    this.#extensions = extensions;
    this.#context = context;
  }

  get extensions(): readonly HookSource[] {
    return this.#extensions;
  }

  /** Loads it now, unless it has `wakeOn`, and puts its hooks after the others'. Rejects, having added nothing, when its `load` does. */
  async add(extension: HookSource): Promise<void> {
    if (!extension.wakeOn) {
      const hooks = (await extension.load?.(this.#context)) ?? undefined;
      this.#loaded.set(extension, Promise.resolve(hooks));
      this.#ready.set(extension, hooks);
    }
    this.#extensions = [...this.#extensions, extension];
  }

  /** Runs its `close`, and none of its hooks after that. */
  async remove(extension: HookSource): Promise<void> {
    const hooks = this.#loaded.get(extension);
    this.#extensions = this.#extensions.filter((other) => other !== extension);
    this.#loaded.delete(extension);
    this.#ready.delete(extension);
    const close = async (): Promise<unknown> => (await hooks)?.close?.(undefined);
    await within(CLOSING_LIMIT_MS, this.#guarded(extension, close));
  }

  /** Loads the extensions that wait for no particular hook. */
  async wake(): Promise<void> {
    for (const extension of this.#extensions) {
      // One that loaded from now on would never be closed.
      if (this.#isClosed) return;
      if (!extension.wakeOn && !this.#ready.has(extension))
        await unlessAborted(this.#load(extension), this.#context.signal);
    }
  }

  /** Runs a hook of every extension in turn, and gives the answers of those that had one. */
  async run<Name extends HookName>(name: Name, event: HookTypes[Name][0]): Promise<Answer<Name>[]> {
    this.#isClosed ||= name === 'close';
    const answers: Answer<Name>[] = [];
    for (const hook of this.bound(name)) {
      const answer = await hook(event);
      if (answer) answers.push(answer);
    }
    return answers;
  }

  /** That hook of each extension, for a caller that acts on one answer before it asks for the next. */
  bound<Name extends HookName>(name: Name): BoundHook<Name>[] {
    const due = this.#extensions.filter((extension) =>
      this.#ready.has(extension)
        ? this.#ready.get(extension)?.[name]
        : this.#loaded.has(extension) || extension.wakeOn?.includes(name),
    );
    return due.map((extension) => async (event) => {
      const { signal } = this.#context;
      const ask = async (): Promise<unknown> => (await this.#load(extension))?.[name]?.(event);
      if (name === 'afterTool') return this.#afterTool(extension, ask) as Promise<Answer<Name> | undefined>;
      const work = this.#guarded(extension, ask, answerOnFailure(name, extension)) as Promise<Answer<Name> | undefined>;
      if (name === 'close') return within(CLOSING_LIMIT_MS, work);
      return name === 'afterTurn'
        ? unlessAborted(work, signal, AFTER_INTERRUPT_MS).catch(() => undefined)
        : unlessAborted(work, signal);
    });
  }

  async promptSections(): Promise<string[]> {
    const sections = this.#extensions.map((extension) =>
      this.#guarded(extension, () => extension.prompt?.(this.#context)),
    );
    return (await unlessAborted(Promise.all(sections), this.#context.signal)).flatMap((section) => section || []);
  }

  /** Never rejects, since an interrupt must not cost the result. A hook that fails or is cut short withholds it. */
  async #afterTool(extension: HookSource, ask: () => Promise<unknown>): Promise<unknown> {
    const { signal } = this.#context;
    const { onlyAppends } = extension;
    if (onlyAppends && signal.aborted) return undefined;
    const work = this.#guarded(extension, async () => ({ answer: await ask() }));
    const finished = await unlessAborted(work, signal, onlyAppends ? 0 : AFTER_INTERRUPT_MS).catch(() => undefined);
    return finished || onlyAppends ? finished?.answer : { withhold: true as const };
  }

  #load(extension: HookSource): Promise<Hooks | undefined> {
    // It may have been removed by a hook that ran before its own.
    if (!this.#extensions.includes(extension)) return Promise.resolve(undefined);
    const known = this.#loaded.get(extension);
    if (known) return known;
    const load = async (): Promise<Hooks | undefined> => (await extension.load?.(this.#context)) ?? undefined;
    const hooks = this.#guarded(extension, load, closedGuards(extension));
    this.#loaded.set(extension, hooks);
    hooks.then((loaded) => this.#loaded.get(extension) === hooks && this.#ready.set(extension, loaded));
    return hooks;
  }

  async #guarded<T>(extension: HookSource, work: () => MaybePromise<T>, onFailure?: T): Promise<T | undefined> {
    // By the time that an interrupted hook rejects, its prompt may be over, and the context have another signal.
    const { signal } = this.#context;
    try {
      return await work();
    } catch (error) {
      if (!signal.aborted && !this.#context.signal.aborted)
        this.#context.ui.warn(`Extension ${extension.name} failed: ${messageOf(error)}`);
      return onFailure;
    }
  }
}
