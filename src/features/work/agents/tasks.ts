// /tasks: what is running beside the conversation.

import type { Context, View } from '../../../plugin/index.ts';
import { TAKEOVER, taskNamed, tasksOf } from '../../../plugin/shell.ts';
import { formatDuration, oneLine, UsageError } from '../../../util/index.ts';
import { rosterOf } from './roster.ts';

const REFRESH_MS = 500;
const PANEL_ROWS = 8;

const watcher = (): { timer?: NodeJS.Timeout; shown?: string } => ({});

export async function runTasks(args: string, context: Context): Promise<void> {
  const { ui } = context;
  const [verb, id, ...rest] = args.split(/\s+/).filter(Boolean);
  if (verb === 'stop' && id && rest.length === 0) {
    context.note('task', `The user stopped ${id}. What it had, which is data:\n${await taskNamed(id, context).stop()}`);
    return ui.show(`${id} is stopped.`);
  }
  if (verb === 'attach' && rest.length === 0) return attach(id, context);
  if (verb) throw new UsageError('Use /tasks, /tasks attach [ID] or /tasks stop ID.');

  const watching = context.once(watcher);
  const hide = (): void => {
    clearInterval(watching.timer);
    [watching.timer, watching.shown] = [undefined, undefined];
    ui.panel('tasks', undefined);
  };
  if (watching.timer) return hide();
  const { running, ended } = await rowsOf(context);
  if (running.length === 0 || !ui.interactive)
    return ui.show(
      running.length + ended.length > 0 ? { kind: 'table', rows: [...running, ...ended] } : 'Nothing is running.',
    );

  const draw = async (): Promise<void> => {
    const { running } = await rowsOf(context);
    if (running.length === 0 || !watching.timer) return hide();
    const lines = running.slice(0, PANEL_ROWS).map((cells) => cells.filter(Boolean).join('  '));
    const more = running.length > PANEL_ROWS ? [`and ${running.length - PANEL_ROWS} more`] : [];
    const canAttach = context.service(TAKEOVER) && (await withTerminals(context)).length > 0;
    const text = [
      `Tasks · /tasks hides · /tasks stop ID${canAttach ? ' · /tasks attach ID' : ''}`,
      ...lines,
      ...more,
    ].join('\n');
    const view: View = { kind: 'text', text, tones: ['muted'], isClipped: true };
    if (text !== watching.shown) ui.panel('tasks', view);
    watching.shown = text;
  };
  watching.timer = setInterval(() => void draw().catch(hide), REFRESH_MS).unref();
  await draw();
}

/** The ids of the running jobs that have a terminal, the latest last. */
async function withTerminals(context: Context): Promise<string[]> {
  const ids: string[] = [];
  for (const [id, task] of tasksOf(context)) if (task.hasTerminal && (await task.isRunning())) ids.push(id);
  return ids;
}

async function attach(given: string | undefined, context: Context): Promise<void> {
  const takeover = context.service(TAKEOVER);
  if (!takeover?.isAtHand()) throw new UsageError("A job's terminal can be taken over only in harness's own terminal.");
  const ids = await withTerminals(context);
  const choices = ids.map((value) => ({ value, label: value, detail: taskNamed(value, context).label }));
  const id = given ?? (ids.length > 1 ? await context.ui.select('Which terminal?', choices) : ids[0]);
  if (!id && ids.length > 1) return;
  if (!id || !ids.includes(id)) throw new UsageError(`No running job${id ? ` named ${id}` : ''} has a terminal.`);
  await taskNamed(id, context).attach?.(takeover);
}

async function rowsOf(context: Context): Promise<{ running: string[][]; ended: string[][] }> {
  const since = (time: number): string => formatDuration(Date.now() - time, 0);
  const agents = [...rosterOf(context).running];
  const running = agents.map(({ key = '', depth, label, startedAt, doing }) => [
    // Only what can be stopped by itself shows its id.
    depth === 0 && tasksOf(context).has(key) ? key : `${'  '.repeat(depth)}└`,
    since(startedAt),
    `${label} · ${oneLine(doing, 100)}`,
  ]);
  const ended: string[][] = [];
  for (const [id, task] of tasksOf(context)) {
    if (agents.some(({ key, depth }) => key === id && depth === 0)) continue;
    if (await task.isRunning()) running.push([id, since(task.startedAt), task.label]);
    else ended.push([id, 'ended', task.label]);
  }
  return { running, ended };
}
