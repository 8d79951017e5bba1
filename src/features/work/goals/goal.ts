import type { Context, View } from '../../../plugin/index.ts';
import { formatTokens } from '../../../util/index.ts';
import { type Amounts, timeText } from './limits.ts';

export const RECORD = 'goal';
const VERSION = 1;

export interface Goal {
  text: string;
  check?: string;
  status: 'active' | 'paused' | 'blocked' | 'out of budget' | 'met';
  /** Why it has that status. */
  detail?: string;
  limits: Amounts;
  used: Amounts;
  notes?: string;
}

export function storedGoal(context: Context): Goal | undefined {
  const stored = context.log.standing(RECORD).at(-1) as { version: number; goal?: Goal } | undefined;
  if (stored && stored.version !== VERSION) throw new Error("This session's goal needs a newer harness.");
  return stored?.goal;
}

export const storeGoal = (goal: Goal | undefined, context: Context): void =>
  context.record(RECORD, { version: VERSION, goal });

export function badgeOf(goal: Goal | undefined): string | undefined {
  if (!goal || goal.status === 'met') return undefined;
  return goal.status === 'active' ? `goal ${goal.used.turns}/${goal.limits.turns}` : `goal ${goal.status}`;
}

/** What the model is told for as long as the goal is unfinished. */
export function briefingOf(goal: Goal | undefined): string | undefined {
  if (!goal || goal.status === 'met') return undefined;
  if (goal.status !== 'active') return 'The goal is on hold. Do only what the user asks for now.';
  return [
    `The user has set a goal, and you get turn after turn until it is met: ${goal.text}`,
    goal.check
      ? `Whenever you stop, the check \`${goal.check}\` is run, and only its passing meets the goal. Make it pass by doing the work, never by weakening it.`
      : 'Once you have made sure that all of it is met, call GoalReport (through CallTool) with {"status":"met","evidence":"…"}. Saying so is not enough.',
    'If you cannot go on without the user, call GoalReport with {"status":"blocked","evidence":"…"}. With {"notes":"…"} it keeps working notes that outlive compaction.',
  ].join('\n');
}

export function statusOf({ text, check, status, detail, limits, used, notes }: Goal): View {
  const rows = [
    ['Goal', text],
    ['Status', detail ? `${status}: ${detail}` : status],
    ['Check', check ?? 'none: the model says when it is met'],
    ['Turns', `${used.turns} of ${limits.turns}`],
    ['Tokens', `${formatTokens(used.tokens)} of ${formatTokens(limits.tokens)}`],
    ['Time', `${timeText(used.ms)} of ${timeText(limits.ms)}`],
  ];
  return { kind: 'table', rows: notes ? [...rows, ['Notes', notes]] : rows };
}
