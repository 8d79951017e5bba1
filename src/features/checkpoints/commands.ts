import { controlOf } from '../../core/control.ts';
import { UsageError } from '../../core/errors.ts';
import type { Entry, Replacement } from '../../core/events.ts';
import type { Context } from '../../core/extension.ts';
import { formatAge } from '../../core/format.ts';
import { displayPath } from '../../core/paths.ts';
import { plural } from '../../core/text.ts';
import type { FileDiff } from '../../core/ui.ts';
import { diffOf } from '../../tools/files/diff.ts';
import { decodeText } from '../../tools/files/encoding.ts';
import { UNDO_PIN } from './recorder.ts';
import { applySteps, planReversal } from './restore.ts';
import { snapshotsOf } from './snapshots.ts';
import { type Change, type FileState, type Gap, isSame, note, timelineOf } from './timeline.ts';

const MAX_LISTED = 20;
const MAX_DIFFS = 100;

export const undo = (args: string, context: Context): Promise<void> =>
  takeBack(countIn(args), { files: true, conversation: true }, context);

export const revoke = (args: string, context: Context): Promise<void> =>
  takeBack(countIn(args), { files: false, conversation: true }, context);

export async function rewind(_args: string, context: Context): Promise<void> {
  const { ui } = context;
  const { turns } = timelineOf(context);
  const choices = turns.toReversed().map(({ prompt, time }, at) => ({
    value: String(at + 1),
    label: prompt,
    detail: formatAge(Date.now() - time),
    preview:
      listed(described(net(turns.slice(-at - 1).flatMap(({ changes }) => changes)), context)).join('\n') ||
      'No files were changed.',
  }));
  if (choices.length === 0) return ui.show('There is nothing to take back.');
  if (!ui.interactive)
    return ui.show({ kind: 'table', rows: choices.map(({ value, label }) => [`/undo ${value}`, label]) });
  const count = await ui.select('Go back to before', choices);
  const scope =
    count &&
    (await ui.select('What should go back?', [
      { value: 'both', label: 'Files and conversation' },
      { value: 'conversation', label: 'The conversation only' },
      { value: 'files', label: 'The files only' },
    ]));
  if (scope)
    await takeBack(Number(count), { files: scope !== 'conversation', conversation: scope !== 'files' }, context);
}

export async function redo(_args: string, context: Context): Promise<void> {
  const last = timelineOf(context).undone.at(-1);
  if (!last) return context.ui.show('There is nothing to bring back.');
  const { undo, isOvertaken } = last;
  const { steps, conflicts } = await planReversal(undo.applied, context);
  note(context, { type: 'redo', applied: steps });
  const { done, failed } = await applySteps(steps, context);
  if (undo.redo && !isOvertaken) context.replace(undo.redo);
  context.pin(UNDO_PIN, isOvertaken ? changedNote('brought back earlier changes to', done, context) : undefined);
  const title = isOvertaken
    ? 'Brought back the files. The conversation has moved on.'
    : `Brought back ${plural(undo.turns, 'turn')}.`;
  report(title, done, [...conflicts, ...failed], [], context);
}

export async function diff(_args: string, context: Context): Promise<void> {
  const changes = net(timelineOf(context).changes).filter(isOfFile);
  const textOf = async (state: FileState | undefined): Promise<string | undefined> => {
    if (!state?.id) return undefined;
    const bytes = await snapshotsOf(context).store.get(state.id);
    return bytes ? ((await decodeText(bytes))?.text ?? `(binary, ${state.id.slice(0, 7)})`) : '(no longer stored)';
  };
  const files: FileDiff[] = [];
  for (const { path, before, after } of changes.slice(0, MAX_DIFFS))
    files.push(diffOf(displayPath(path, context.cwd), await textOf(before), await textOf(after)));
  context.ui.show(files.length > 0 ? { kind: 'diff', files } : 'No files were changed.');
  const uncovered = under(
    'not covered',
    timelineOf(context).turns.flatMap((turn) => turn.uncovered),
  );
  if (uncovered.length > 0) context.ui.show(uncovered.join('\n'));
  if (changes.length > MAX_DIFFS) context.ui.show(`… ${changes.length - MAX_DIFFS} more`);
}

function countIn(args: string): number {
  if (args !== '' && !/^[1-9]\d*$/.test(args)) throw new UsageError('Give the number of turns, such as 2.');
  return Number(args || 1);
}

async function takeBack(
  count: number,
  { files, conversation }: { files: boolean; conversation: boolean },
  context: Context,
): Promise<void> {
  controlOf(context).assertAtRest();
  const { turns } = timelineOf(context);
  if (turns.length === 0) return context.ui.show('There is nothing to take back.');
  if (count > turns.length) throw new UsageError(`This session has only ${plural(turns.length, 'turn')} to take back.`);
  const taken = turns.slice(-count);
  const changes = taken.flatMap((turn) => turn.changes);
  const { steps, conflicts } = await planReversal(files ? changes : [], context);
  const rewrites = conversation ? between(context.history(), context.historyAt(taken[0]?.position ?? 0)) : undefined;

  // Noted first, so that /redo knows what was there whatever happens next.
  note(context, { type: 'undo', turns: count, files, conversation, applied: steps, redo: rewrites?.redo });
  const { done, failed } = await applySteps(steps, context);
  if (rewrites) context.replace(rewrites.undo);
  if (!conversation) context.pin(UNDO_PIN, changedNote('took back your changes to', done, context));

  const what = files && conversation ? '' : files ? 'the files of ' : 'the conversation of ';
  const uncovered = files ? taken.flatMap((turn) => turn.uncovered) : [];
  report(
    `Took back ${what}${plural(count, 'turn')}: ${taken[0]?.prompt}`,
    done,
    [...conflicts, ...failed],
    uncovered,
    context,
  );
}

/** The rewrites from one history to the other and back. A compaction may lie between, so they can part anywhere. */
function between(now: readonly Entry[], then: readonly Entry[]): Record<'undo' | 'redo', Replacement> | undefined {
  const at = now.findIndex((entry, index) => JSON.stringify(entry) !== JSON.stringify(then[index]));
  if (at === -1) return undefined;
  const from = Math.min(now[at]?.seq ?? 0, then[at]?.seq ?? Infinity);
  const remove: Replacement['remove'] = [[from, Math.max(now.at(-1)?.seq ?? 0, then.at(-1)?.seq ?? 0)]];
  const tail = (history: readonly Entry[]): Entry[] => history.filter(({ seq }) => seq >= from);
  return { undo: { reason: 'undo', remove, insert: tail(then) }, redo: { reason: 'redo', remove, insert: tail(now) } };
}

/** From the first state of each path to its last. */
function net(changes: readonly Change[]): Change[] {
  const byPath = new Map<string, Change>();
  for (const change of changes)
    byPath.set(change.path, { ...change, before: (byPath.get(change.path) ?? change).before });
  return [...byPath.values()].filter(({ before, after }) => !isSame(before, after));
}

const isOfFile = ({ before, after }: Change): boolean => Boolean(before?.id ?? after?.id);

/** Folders are named only when no file is. */
function described(changes: readonly Change[], { cwd }: Context, words = ['created', 'removed', 'changed']): string[] {
  const files = changes.filter(isOfFile);
  const isThere = (state: FileState | undefined): boolean => Boolean(files.length > 0 ? state?.id : state);
  return (files.length > 0 ? files : changes)
    .map(
      ({ path, before, after }) => `${words[!isThere(before) ? 0 : !isThere(after) ? 1 : 2]} ${displayPath(path, cwd)}`,
    )
    .sort();
}

const listed = (lines: string[]): string[] =>
  lines.length > MAX_LISTED ? [...lines.slice(0, MAX_LISTED), `… ${lines.length - MAX_LISTED} more`] : lines;

function changedNote(verb: string, steps: readonly Change[], { cwd }: Context): string | undefined {
  return steps.length === 0
    ? undefined
    : `The user ${verb} ${listed(steps.map(({ path }) => displayPath(path, cwd))).join(', ')}.`;
}

const under = (heading: string, gaps: Gap[]): string[] =>
  listed([...new Set(gaps.map(({ what, why }) => `${heading}: ${what} (${why})`))]);

function report(title: string, steps: readonly Change[], left: Gap[], uncovered: Gap[], context: Context): void {
  const lines = [
    ...listed(described(steps, context, ['restored', 'removed', 'restored'])),
    ...under('left alone', left),
    ...under('not covered', uncovered),
  ];
  context.ui.show([title, ...lines].join('\n'));
}
