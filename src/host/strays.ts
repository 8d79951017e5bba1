// Tells whose code an uncaught error came from, so that an extension's does not end the process.
import type { AsyncLocalStorage } from 'node:async_hooks';

type Listener = (error: unknown) => void;

/** Made on first use, since on Node 20 it slows every promise. */
let listeners: AsyncLocalStorage<Listener> | undefined;

/** What `work` starts and leaves to fail, be it a promise or a timer, is told to `onStray`. */
export function withStraysTo<T>(onStray: Listener, work: () => T): T {
  listeners ??= new (process.getBuiltinModule('node:async_hooks').AsyncLocalStorage)();
  return listeners.run(onStray, work);
}

/** For the process's handlers of uncaught errors. Says whether this one had an owner. */
export function reportStray(error: unknown): boolean {
  const listener = listeners?.getStore();
  listener?.(error);
  return listener !== undefined;
}
