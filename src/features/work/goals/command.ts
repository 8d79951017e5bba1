import type { Context } from '../../../plugin/index.ts';
import { oneLine, UsageError } from '../../../util/index.ts';
import { isOnlyControl, type Order, parseOrder } from './arguments.ts';
import { type Goal, statusOf } from './goal.ts';
import { DEFAULT_LIMITS, NOTHING, spentLimit } from './limits.ts';
import { goalRunnerOf, goOn } from './runner.ts';
import { askForGoal } from './setup.ts';

const EXAMPLE = '/goal get the tests to pass --verify "npm test"';
const VERBS = 'Use /goal status, pause, resume, update, replace or off.';
const OTHERS = `It takes --turns, --tokens and --time. ${VERBS}`;

export async function goal(args: string, context: Context): Promise<void> {
  const { ui } = context;
  const runner = goalRunnerOf(context);
  const latest = runner.goal;
  const open = latest?.status === 'met' ? undefined : latest;
  if (args === 'help') return ui.show(`Set a goal with /goal setup, or as in: ${EXAMPLE}\n${OTHERS}`);
  if (args === '' || args === 'status')
    return ui.show(
      latest ? statusOf(latest) : `There is no goal. Set one with /goal setup, or as in: ${EXAMPLE}\n${OTHERS}`,
    );
  if (args === 'pause') return runner.isRunning ? runner.pause() : ui.show('No goal is running.');
  if (args === 'off') {
    if (latest) runner.drop();
    return ui.show(latest ? 'The goal is dropped.' : 'There is no goal.');
  }

  const order = parseOrder(args);
  if (order.text === 'resume') return resume(open, order, context);
  if (isOnlyControl(order.text)) throw new UsageError(`There is no /goal ${args}. ${VERBS}`);
  // With no goal to change, these are a goal's own first words, as in "update the docs".
  const [, verb, text = ''] = /^(update|replace)(?:\s+(.*))?$/s.exec(order.text) ?? [];
  if (open && verb === 'update') return update(open, { ...order, text }, context);
  if (open && verb === 'replace') return start({ ...order, text }, context);
  if (open)
    throw new UsageError(`There is a goal already: ${oneLine(open.text, 60)}. Use /goal replace, update or off.`);
  if (verb && !text) throw new UsageError(`There is no goal to ${verb}.`);
  const wanted = args === 'setup' ? await askForGoal(ui) : order;
  if (wanted) await start(wanted, context);
}

async function start({ text, check, limits }: Order, context: Context): Promise<void> {
  if (!text) throw new UsageError(`Say what the goal is, as in: ${EXAMPLE}`);
  const runner = goalRunnerOf(context);
  const all = { ...DEFAULT_LIMITS, ...limits };
  const goal: Goal = { text, check: check || undefined, status: 'active', limits: all, used: NOTHING };
  if (runner.isRunning) {
    runner.change({ ...goal, used: { ...NOTHING, turns: 1 } });
    return context.ui.show(statusOf(goal));
  }
  const attachments = await context.gate.attachments(text);
  context.signal.throwIfAborted();
  runner.start(goal, attachments, text);
}

const amended = (goal: Goal, { check, limits }: Order): Goal => ({
  ...goal,
  check: (check ?? goal.check) || undefined,
  limits: { ...goal.limits, ...limits },
});

function update(goal: Goal, order: Order, context: Context): void {
  if (!order.text && order.check === undefined && Object.keys(order.limits).length === 0)
    throw new UsageError('Give a new text, --verify, --turns, --tokens or --time.');
  const updated = { ...amended(goal, order), text: order.text || goal.text };
  goalRunnerOf(context).change(updated);
  context.ui.show(statusOf(updated));
}

function resume(goal: Goal | undefined, order: Order, context: Context): void {
  const runner = goalRunnerOf(context);
  if (!goal) throw new UsageError('There is no goal to resume.');
  if (runner.isRunning) throw new UsageError('The goal is running already.');
  const next = amended(goal, order);
  runner.start({ ...next, used: spentLimit(next.used, next.limits) ? NOTHING : next.used }, [], goOn(goal.text));
}
