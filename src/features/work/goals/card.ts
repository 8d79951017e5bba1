import type { Card, CardAction, Tone } from '../../../plugin/index.ts';
import { formatTokens } from '../../../util/index.ts';
import type { Goal } from './goal.ts';
import { type Amounts, timeText } from './limits.ts';

const TONES: Record<Goal['status'], Tone> = {
  active: 'accent',
  paused: 'muted',
  blocked: 'warn',
  'out of budget': 'warn',
  met: 'good',
};

export function cardOf(goal: Goal): Card {
  const { text, check, status, detail, limits, used, notes } = goal;
  const meter = (label: string, key: keyof Amounts, format: (amount: number) => string) => ({
    label,
    text: `${format(used[key])} of ${format(limits[key])}`,
    share: Math.min(1, used[key] / limits[key]),
  });
  const facts = { Check: check, Why: detail, Notes: notes };
  return {
    title: 'Goal',
    status: { text: status, tone: TONES[status] },
    text,
    items: Object.entries(facts).flatMap(([text, detail]) => (detail ? { text, detail } : [])),
    meters: [meter('Turns', 'turns', String), meter('Tokens', 'tokens', formatTokens), meter('Time', 'ms', timeText)],
    actions: actionsFor(goal),
  };
}

function actionsFor({ status, text }: Goal): CardAction[] {
  if (status === 'met')
    return [
      { label: 'New goal', command: '/goal setup' },
      { label: 'Drop', command: '/goal off' },
    ];
  return [
    status === 'active' ? { label: 'Pause', command: '/goal pause' } : { label: 'Resume', command: '/goal resume' },
    { label: 'Edit', command: `/goal update ${text}`, isDraft: true },
    { label: 'Drop', command: '/goal off' },
  ];
}
