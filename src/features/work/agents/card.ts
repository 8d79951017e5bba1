import type { Card, CardItem } from '../../../plugin/index.ts';
import type { Roster } from './roster.ts';

const MAX_ENDED = 5;

/** Shows the agents of the whole tree: those that run, and the last few that have ended. */
export function drawRoster({ ui, running, ended }: Roster): void {
  ended.splice(0, ended.length - MAX_ENDED);
  const active = Array.from(
    running,
    ({ label, doing, taskId }): CardItem => ({
      text: label,
      detail: doing,
      status: 'active',
      actions: taskId ? [{ label: 'Stop', command: `/tasks stop ${taskId}` }] : [],
    }),
  );
  const card: Card = {
    title: 'Subagents',
    status: running.size > 0 ? { text: `${running.size} running`, tone: 'accent' } : undefined,
    items: [...active, ...ended.toReversed()],
  };
  ui.card('agents', card);
}
