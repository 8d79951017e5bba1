import { isWithin } from '../util/index.ts';
import type { Effect } from './action.ts';
import type { Unmade } from './unmade.ts';

const MAX_PARALLEL = 10;

export interface Schedulable {
  /** Works out the effects from the workspace as it is now. Never rejects. */
  prepare(): Promise<readonly Effect[]>;
  /** Gives up, without running, if it counts on one of those edits. Never rejects. */
  skipAfter(edits: readonly Unmade[]): Promise<void>;
  /** The edit that it was to make, once it is certain not to. Never rejects. */
  unmade(): Promise<Unmade | undefined>;
  /** Lets hooks refuse or rewrite it, and says whether they rewrote it. Never rejects. */
  review(): Promise<boolean>;
  /** Puts it to the gate, and gives the effects that it will now have. Never rejects. */
  admit(): Promise<readonly Effect[]>;
  run(): Promise<void>;
}

interface Running {
  call: Schedulable;
  effects: readonly Effect[];
  ended: Promise<void>;
}

/**
 * Starts calls in order, each as soon as the earlier ones that it conflicts with have ended.
 * One that counts on an edit which was not made is skipped.
 */
export async function schedule(calls: readonly Schedulable[]): Promise<void> {
  const running = new Set<Running>();
  const started: Running[] = [];
  const failures: unknown[] = [];
  const endOf = (tasks: Iterable<Running>): Promise<void>[] => Array.from(tasks, (task) => task.ended);

  for (const call of calls) {
    if (running.size >= MAX_PARALLEL) await Promise.race(endOf(running));
    // A call that ends while this one is being prepared may have outdated it, so the list is taken first.
    let earlier = [...running];
    const blockersOf = (effects: readonly Effect[]): Running[] =>
      earlier.filter((task) => task.effects.some((theirs) => effects.some((ours) => conflict(theirs, ours))));

    const awaitBlockers = async (): Promise<void> => {
      let blockers = blockersOf(await call.prepare());
      while (blockers.length > 0) {
        await Promise.all(endOf(blockers));
        earlier = earlier.filter((task) => !blockers.includes(task));
        blockers = blockersOf(await call.prepare());
      }
    };

    await awaitBlockers();
    const unmade = (await Promise.all(started.map(unmadeBy))).filter((is) => !!is);
    if (unmade.length > 0) await call.skipAfter(unmade);
    if (await call.review()) await awaitBlockers();
    const effects = await call.admit();

    const ended = call
      .run()
      .catch((error: unknown) => void failures.push(error))
      .finally(() => running.delete(task));
    const task: Running = { call, effects, ended };
    running.add(task);
    started.push(task);
  }
  await Promise.all(endOf(running));
  if (failures.length > 0) throw failures[0];
}

/** Waits for such a call's result, so that a failure is logged before what is skipped for it. */
async function unmadeBy({ call, ended }: Running): Promise<Unmade | undefined> {
  const unmade = await call.unmade();
  if (unmade) await ended;
  return unmade;
}

function conflict(a: Effect, b: Effect): boolean {
  const touchesAnything = (effect: Effect): boolean =>
    ['command', 'server', 'input'].includes(effect.kind) || (effect.kind === 'unknown' && !effect.claimsReadOnly);
  if (touchesAnything(a) || touchesAnything(b)) return true;
  // What claims only to read may still read anywhere.
  if (a.kind === 'unknown' || b.kind === 'unknown')
    return [a, b].some(({ kind }) => kind === 'write' || kind === 'delegate');
  if ('path' in a && 'path' in b) {
    const [first, second] = [a.realPath ?? a.path, b.realPath ?? b.path];
    return (a.kind === 'write' || b.kind === 'write') && (isWithin(first, second) || isWithin(second, first));
  }
  // A child may read or write any path. Children are independent of each other by the model's own choice.
  if (a.kind === 'delegate' || b.kind === 'delegate') return 'path' in a || 'path' in b;
  return a.kind === 'session' && b.kind === 'session';
}
