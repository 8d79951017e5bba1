import { runInNewContext } from 'node:vm';

/** Runs synchronous work, and throws if it is still going after `ms`. No timer could stop it. */
export function runWithin<T>(ms: number, work: () => T): T {
  return runInNewContext('work()', { work }, { timeout: ms }) as T;
}
