// The project as a session first found it, kept so that the session can be replayed on a copy.

import type { Context, Host, LoggedEvent } from '../../../plugin/index.ts';
import { hostPath, isWithin } from '../../../util/index.ts';
import { type Snapshot, snapshotsOf } from './snapshots.ts';
import { Store, storeRoot } from './store.ts';
import { eventsIn, type FileState, isOfGit, note, RECORD } from './timeline.ts';

type Tree = [path: string, kind: FileState['kind'], mode: number, id?: string | null][];

export async function saveStartingTree({ found }: Snapshot, context: Context): Promise<void> {
  if (eventsIn(context.records(RECORD)).some(({ type }) => type === 'start')) return;
  const tree: Tree = Array.from(found, ([path, { kind, mode, id }]) => [path, kind, mode, id]);
  note(context, { type: 'start', tree: await snapshotsOf(context).store.put(Buffer.from(JSON.stringify(tree))) });
}

export interface StartingFile extends Pick<FileState, 'kind' | 'mode'> {
  /** Relative to the project. */
  name: string;
  /** Absent for a folder, and for what was too large or is no longer stored. */
  content: Uint8Array | undefined;
}

/** What was in the project before the session's first change. */
export async function* startingFiles(
  log: readonly LoggedEvent[],
  project: string,
  stateFolder: string,
  host: Host,
): AsyncGenerator<StartingFile> {
  const store = new Store(host, storeRoot(stateFolder, project), Infinity);
  for (const [path, state] of await firstStates(log, store)) {
    if (!state || !isWithin(project, path) || path === project || isOfGit({ path })) continue;
    const { kind, mode, id } = state;
    yield { name: hostPath.relative(project, path), kind, mode, content: id ? await store.get(id) : undefined };
  }
}

type States = Map<string, Omit<FileState, 'inode'> | undefined>;

async function firstStates(log: readonly LoggedEvent[], store: Store): Promise<States> {
  const events = eventsIn(
    log.flatMap((event) => (event.type === 'record' && event.name === RECORD ? [event.data] : [])),
  );
  const start = events.find((event) => event.type === 'start');
  if (!start)
    throw new Error(
      'This session has no checkpoint of the whole project: they were off, or it ended before the first.',
    );
  const stored = await store.getText(start.tree);
  if (!stored) throw new Error("This session's first checkpoint is no longer stored.");
  const tree = JSON.parse(stored) as Tree;
  const states: States = new Map(tree.map(([path, kind, mode, id]) => [path, { kind, mode, id: id ?? undefined }]));

  // Edits don't wait for the whole project to be read, so those up to the end of that turn are taken back.
  const nextTurn = events.findIndex(({ type }, at) => type === 'turn' && at > events.indexOf(start));
  const early = events.slice(0, nextTurn === -1 ? undefined : nextTurn);
  for (const { path, before } of early.flatMap((event) => (event.type === 'changes' ? event.changes : [])).reverse())
    states.set(path, before);
  return states;
}
