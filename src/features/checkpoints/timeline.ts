import { CHANGE_LISTENER } from '../../core/changes.ts';
import type { Replacement } from '../../core/events.ts';
import type { Context } from '../../core/extension.ts';
import { fileChanges } from './file-changes.ts';

export const RECORD = 'checkpoint';
const VERSION = 1;

/** What was at a path. `id` names the content in the store, and a folder has none. */
export interface FileState {
  kind: 'file' | 'link' | 'folder';
  id?: string;
  mode: number;
  /** Tells a file that was rewritten from one that was replaced. */
  inode: number;
}

/** With no `before` it was created; with no `after` it was removed. */
export interface Change {
  path: string;
  before?: FileState;
  after?: FileState;
}

/** A path or a call that can't be taken back, with the reason. */
export interface Gap {
  what: string;
  why: string;
}

export interface Outcome {
  changes: Change[];
  uncovered: Gap[];
}

export interface Turn extends Outcome {
  prompt: string;
  time: number;
  /** Where the log stood when it began. */
  position: number;
}

export interface Undo {
  type: 'undo';
  turns: number;
  files: boolean;
  conversation: boolean;
  /** What it did to the files, and what would bring the conversation back. */
  applied: Change[];
  redo?: Replacement;
}

export type TimelineEvent =
  | ({ type: 'turn' } & Pick<Turn, 'prompt' | 'time' | 'position'>)
  /** The whole project as it was first seen: `tree` names a list of its files in the store. */
  | { type: 'start'; tree: string }
  | ({ type: 'changes' } & Outcome)
  | Undo
  | { type: 'redo'; applied: Change[] };

export interface Timeline {
  turns: Turn[];
  /** All that the session has done to files, in order, with its undoing and redoing. */
  changes: Change[];
  /** What could be redone, the latest last. Once another turn has followed, only the files can. */
  undone: { undo: Undo; taken: Turn[]; isOvertaken: boolean }[];
}

export const isSame = (a: FileState | undefined, b: FileState | undefined): boolean =>
  a?.kind === b?.kind && a?.id === b?.id && (a?.kind === 'link' || a?.mode === b?.mode);

export function note(context: Context, event: TimelineEvent): void {
  context.record(RECORD, { version: VERSION, ...event });
  const listener = context.service(CHANGE_LISTENER);
  if (event.type === 'changes') listener?.changed(fileChanges(event.changes));
  else if (event.type === 'undo' || event.type === 'redo') listener?.rewound();
}

export function eventsIn(records: readonly unknown[]): TimelineEvent[] {
  const events = records as (TimelineEvent & { version: number })[];
  if (events.some(({ version }) => version !== VERSION))
    throw new Error("This session's checkpoints need a newer harness.");
  return events;
}

/** A fold over the session's records. */
export function timelineOf(context: Context): Timeline {
  const turns: Turn[] = [];
  const done: Change[][] = [];
  let undone: Timeline['undone'] = [];
  for (const event of eventsIn(context.records(RECORD))) {
    if (event.type === 'start') continue;
    const last = turns.at(-1);
    if (event.type !== 'turn') done.push(event.type === 'changes' ? event.changes : event.applied);
    if (event.type === 'turn') {
      turns.push({ ...event, changes: [], uncovered: [] });
      undone = undone.flatMap((entry) => (entry.undo.applied.length > 0 ? { ...entry, isOvertaken: true } : []));
    } else if (event.type === 'changes' && last) {
      last.changes = last.changes.concat(event.changes);
      last.uncovered = last.uncovered.concat(event.uncovered);
    } else if (event.type === 'undo') {
      const taken = turns.splice(-event.turns);
      if (!event.conversation) turns.push(...taken.map((turn) => ({ ...turn, changes: [], uncovered: [] })));
      undone.push({ undo: event, taken, isOvertaken: false });
    } else if (event.type === 'redo') {
      const { undo, taken = [], isOvertaken } = undone.pop() ?? {};
      if (!isOvertaken) turns.splice(turns.length - (undo?.conversation ? 0 : taken.length), taken.length, ...taken);
      else if (last) last.changes = last.changes.concat(event.applied);
    }
  }
  return { turns, undone, changes: done.flat() };
}
