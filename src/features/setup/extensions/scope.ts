// A context that remembers what one extension did through it, so that all of it can be taken back.
import type { ChildProcess, Context, Host, ServiceKey, SpawnOptions } from '../../../plugin/index.ts';

export class Scope {
  readonly context: Context;
  /** By what they undo, so that a badge that is set often is listed once. */
  readonly #undos = new Map<unknown, () => unknown>();
  /** What can't be undone is held back until the extension has loaded. */
  #held: (() => void)[] | undefined;
  hasLoaded = false;
  #hasEnded = false;
  #waits = 0;
  #waitedUntil = 0;

  constructor(session: Context, settings: Context['settings']) {
    const { ui, turns } = session;
    const held =
      <Args extends unknown[]>(act: (...args: Args) => void) =>
      (...args: Args): void => {
        if (this.#held) this.#held.push(() => act(...args));
        else if (!this.#hasEnded) act(...args);
      };
    const undoable =
      <Value>(kind: string, set: (id: string, value: Value | undefined) => void) =>
      (id: string, value: Value | undefined): void => {
        if (this.#hasEnded) return;
        this.#undos.set(`${kind} ${id}`, () => set(id, undefined));
        set(id, value);
      };
    const undoableText = (kind: string, set: (text: string | undefined) => void) => (text: string | undefined) =>
      undoable<string>(kind, (_id, value) => set(value))('', text);
    const overrides: Partial<Context> = {
      settings,
      workspace: this.#tracking(session.workspace),
      local: this.#tracking(session.local),
      ui: {
        ...ui,
        badge: undoable('badge', ui.badge),
        panel: undoable('panel', ui.panel),
        card: undoable('card', ui.card),
        progress: undoableText('progress', ui.progress),
        doing: undoableText('doing', ui.doing),
        select: this.#waiting(ui.select),
        confirm: this.#waiting(ui.confirm),
        input: this.#waiting(ui.input),
      },
      pin: undoable('pin', session.pin),
      catalogue: { ...session.catalogue, offer: undoable('offer', session.catalogue.offer) },
      provide: <T>(key: ServiceKey<T>, service: T) => {
        if (this.#hasEnded) return;
        const before = session.service(key) as T;
        if (!this.#undos.has(key.name)) this.#undos.set(key.name, () => session.provide(key, before));
        session.provide(key, service);
      },
      turns: { ...turns, request: held(turns.request), noteLater: held(turns.noteLater) },
      log: Object.create(session.log, {
        subscribe: { value: this.#following(session.log) },
        show: { value: held(session.log.show) },
      }),
      note: held(session.note),
      record: held(session.record),
      replace: held(session.replace),
      enqueueTurn: held(session.enqueueTurn),
      endTurn: held(session.endTurn),
      complete: this.#waiting(session.complete),
      callTool: this.#onceLoaded(this.#waiting(session.callTool)),
      spawn: this.#onceLoaded(this.#waiting(session.spawn)),
    };
    this.context = Object.create(session, Object.getOwnPropertyDescriptors(overrides));
  }

  /** When it last waited for a person, a model or a tool. Such waits have their own bounds. */
  get waitedUntil(): number {
    return this.#waits > 0 ? Date.now() : this.#waitedUntil;
  }

  hold(): void {
    this.#held = [];
  }

  commit(): void {
    this.hasLoaded = true;
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const act of held) act();
  }

  /** Whatever the extension does later, from a timer or a handler that hung, has no effect on the session. */
  async end(): Promise<void> {
    this.#hasEnded = true;
    this.#held = undefined;
    const undos = [...this.#undos.values()];
    this.#undos.clear();
    await Promise.allSettled(undos.map(async (undo) => undo()));
  }

  #assertActive(): void {
    if (this.#hasEnded) throw new Error('The extension is no longer active.');
  }

  #waiting<Args extends unknown[], T>(work: (...args: Args) => Promise<T>): (...args: Args) => Promise<T> {
    return async (...args) => {
      this.#assertActive();
      this.#waits += 1;
      return work(...args).finally(() => {
        this.#waits -= 1;
        this.#waitedUntil = Date.now();
      });
    };
  }

  /** These run hooks, which would wait for the very `load` that called them. */
  #onceLoaded<Args extends unknown[], T>(work: (...args: Args) => Promise<T>): (...args: Args) => Promise<T> {
    return async (...args) => {
      if (this.#held) throw new Error('callTool and spawn can be used in a hook, but not in load.');
      return work(...args);
    };
  }

  #following(log: Context['log']): Context['log']['subscribe'] {
    return (listener) => {
      this.#assertActive();
      const unsubscribe = log.subscribe(listener);
      this.#undos.set(listener, unsubscribe);
      return unsubscribe;
    };
  }

  #tracking(host: Host): Host {
    const spawn = async (options: SpawnOptions): Promise<ChildProcess> => {
      this.#assertActive();
      const child = await host.spawn(options);
      if (this.#hasEnded) await child.stop();
      this.#undos.set(child, () => child.stop());
      void child.exited.then(async () => (await child.isAlive()) || this.#undos.delete(child));
      return child;
    };
    return new Proxy(host, {
      get(target, key) {
        const member: unknown = Reflect.get(target, key);
        return key === 'spawn' ? spawn : typeof member === 'function' ? member.bind(target) : member;
      },
    });
  }
}
