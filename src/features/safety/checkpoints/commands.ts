import { CHANGE_LISTENER, decodeText, diffOf } from '../../../plugin/files.ts';
import { type Context, controlOf, type Entry, type FileDiff, type Replacement } from '../../../plugin/index.ts';
import { displayPath, formatAge, listOf, plural, UsageError } from '../../../util/index.ts';
import { settleDoubts } from './doubts.ts';
import { withoutOthers } from './others.ts';
import { recorderOf, UNDO_PIN } from './recorder.ts';
import { changedNote, described, isOfFile, leftAlone, nameOf, under } from './report.ts';
import { applySteps } from './restore.ts';
import { planReversal, presentOf } from './reversal.ts';
import { snapshotsOf } from './snapshots.ts';
import { isLargeId } from './store.ts';
import {
  type Change,
  type FileState,
  isOfGit,
  isSame,
  net,
  note,
  type Span,
  type Timeline,
  timelineOf,
} from './timeline.ts';

const MAX_DIFFS = 100;
const RESTORED = ['restored', 'removed', 'restored'];
const DOUBT = "it changed while a command ran, and may be someone else's work";

export const undo = (args: string, context: Context): Promise<void> =>
  args === 'rest' ? undoRest(context) : takeBack(countIn(args), { files: true, conversation: true }, context);

export const revoke = (args: string, context: Context): Promise<void> =>
  takeBack(countIn(args), { files: false, conversation: true }, context);

export async function rewind(_args: string, context: Context): Promise<void> {
  const { ui } = context;
  const { turns } = await currentTimeline(context);
  const ownOf = withoutOthers(
    turns.flatMap(({ changes }) => changes),
    context,
  );
  const choices = turns.toReversed().map(({ prompt, time }, at) => ({
    value: String(at + 1),
    label: prompt,
    detail: formatAge(Date.now() - time),
    preview:
      described(net(turns.slice(-at - 1).flatMap(({ changes }) => changes.flatMap(ownOf))), context).join('\n') ||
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
  const timeline = await currentTimeline(context);
  const last = timeline.undone.at(-1);
  if (!last) return context.ui.show('There is nothing to bring back.');
  const { undo, isOvertaken } = last;
  if (undo.elsewhere)
    throw new UsageError(`That undo changed files in ${undo.elsewhere}. Resume the session there to redo it.`);
  const { applied, lines, span } = await reverse(undo.applied, timeline, '/redo', context);
  if (undo.redo && !isOvertaken) context.replace(undo.redo);
  note(context, { type: 'redo', applied, span });
  context.service(CHANGE_LISTENER)?.rewound();
  const isOfFiles = isOvertaken || undo.turns === 0;
  context.pin(UNDO_PIN, isOfFiles ? changedNote('brought back earlier changes to', applied, context) : undefined);
  const what = isOfFiles ? 'the files' : plural(undo.turns, 'turn');
  (undo.redo && !isOvertaken ? context.ui : context.log).show(
    [`Brought back ${what}.${isOvertaken ? ' The conversation has moved on.' : ''}`, ...lines].join('\n'),
  );
}

export async function diff(_args: string, context: Context): Promise<void> {
  await recorderOf(context).catchUp();
  const all = timelineOf(context).changes;
  const changes = net(all.flatMap(withoutOthers(all, context))).filter(isOfFile);
  const textOf = async (state: FileState | undefined): Promise<string | undefined> => {
    if (!state?.id) return undefined;
    if (isLargeId(state.id)) return `(a large file, ${state.id.slice(1, 8)})`;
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

async function currentTimeline(context: Context): Promise<Timeline> {
  await recorderOf(context).catchUp();
  return timelineOf(context);
}

async function takeBack(
  count: number,
  { files, conversation }: { files: boolean; conversation: boolean },
  context: Context,
): Promise<void> {
  controlOf(context).assertAtRest();
  const timeline = await currentTimeline(context);
  const { turns, unfinished } = timeline;
  if (turns.length === 0) return context.ui.show('There is nothing to take back.');
  if (count > turns.length) throw new UsageError(`This session has only ${plural(turns.length, 'turn')} to take back.`);
  const taken = turns.slice(-count);
  const elsewhere = files && taken.find((turn) => turn.elsewhere)?.elsewhere;
  if (elsewhere)
    throw new UsageError(
      `That work changed files in ${elsewhere}, where this session ran before. Resume it there to take them back. /revoke takes back the conversation only.`,
    );
  const seen = files ? taken.flatMap((turn) => turn.changes) : [];
  const uncovered = files ? taken.flatMap((turn) => turn.uncovered) : [];
  const changes = seen.flatMap(withoutOthers(seen, context));

  const choice = await settleDoubts(changes, unfinished, context);
  if (!choice) return;
  const { chosen, doubtful } = choice;
  const isPartial = doubtful.length > 0 || uncovered.length > 0;
  const { applied, lines, span } = await reverse(chosen, timeline, '/undo', context, { doubtful, isPartial });

  const rewrites = conversation
    ? between(context.history(), context.log.historyAt(taken[0]?.position ?? 0))
    : undefined;
  if (rewrites) context.replace({ ...rewrites.undo, keptUpTo: taken[0]?.position });
  note(context, { type: 'undo', turns: count, files, conversation, applied, span, doubtful, redo: rewrites?.redo });
  context.service(CHANGE_LISTENER)?.rewound();
  if (!conversation) context.pin(UNDO_PIN, changedNote('took back your changes to', applied, context));
  const what = files && conversation ? '' : files ? 'the files of ' : 'the conversation of ';
  const title = `Took back ${what}${plural(count, 'turn')}: ${taken[0]?.prompt}`;
  const hint = doubtful.length > 0 ? ["/undo rest takes back what may be someone else's too."] : [];
  if (lines.length === 0 && net(chosen).length > 0)
    lines.push('The files are already as they were before it. What you have committed or stashed since stays.');
  // Only a rewrite leaves its own mark in the transcript.
  (rewrites ? context.ui : context.log).show([title, ...lines, ...under('not covered', uncovered), ...hint].join('\n'));
}

/** Takes back what the last undo has shown and left. */
async function undoRest(context: Context): Promise<void> {
  controlOf(context).assertAtRest();
  const timeline = await currentTimeline(context);
  const { undo: last, isOvertaken } = timeline.undone.at(-1) ?? {};
  if (!last?.doubtful?.length || isOvertaken) return context.ui.show('The last undo left nothing in doubt.');
  const { applied, lines, span } = await reverse(last.doubtful, timeline, '/undo rest', context);
  note(context, { type: 'undo', turns: 0, files: true, conversation: false, applied, span });
  context.log.show(['Took back the rest.', ...lines].join('\n'));
}

/** Takes the changes back on disk. Throws if a step fails, having noted enough for `command` to go on from there. */
async function reverse(
  changes: readonly Change[],
  { unfinished }: Timeline,
  command: string,
  context: Context,
  { doubtful = [] as Change[], isPartial = false } = {},
): Promise<{ applied: Change[]; lines: string[]; span: Span }> {
  const from = Date.now();
  const present = await presentOf(changes, context);
  const { steps, left } = await planReversal(changes, present, { unfinished, isPartial }, context);
  if (steps.length > 0) note(context, { type: 'restoring', steps });
  const { blocked, failed } = await recorderOf(context).unwatched(() => applySteps(steps, present, context));
  if (failed.size > 0) {
    const names = [...new Set(Array.from(failed, ([path, why]) => `${nameOf(path, context)} (${why})`))];
    throw new Error(
      `${command} could not restore ${listOf(names, 4)}, so it is not done. Mend that, and run it again.`,
    );
  }
  // What an earlier try has done belongs to this one.
  const paths = new Set(changes.map(({ path }) => path));
  const isDone = ({ path, after }: Change): boolean => paths.has(path) && isSame(present.states.get(path), after);
  const earlier = new Map(unfinished.toReversed().map((step) => [step.path, step]));
  const applied = [
    ...[...earlier.values()].filter(isDone),
    ...steps
      .filter(({ path }) => !blocked.has(path))
      .map((step) => ({ ...step, before: step.before ?? earlier.get(step.path)?.before })),
  ];
  const inDoubt = doubtful
    .filter((change) => isOfFile(change) || isOfGit(change))
    .map(({ path }) => [path, DOUBT] as const);
  const lines = [
    ...described(applied, context, RESTORED),
    ...leftAlone(new Map([...left, ...blocked, ...inDoubt]), context),
  ];
  return { applied, lines, span: { from, to: Date.now() } };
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
