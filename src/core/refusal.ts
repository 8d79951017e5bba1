import { oneLine } from '../util/index.ts';
import type { Decision, Intent } from './gate.ts';

/** For someone who was not there to be asked: what was refused, and what would allow it. */
export function refusalLine({
  tool,
  summary,
  decision,
}: Pick<Intent, 'tool' | 'summary'> & { decision: Decision }): string {
  const { reason, fix } = decision;
  return `Refused ${tool} (${oneLine(summary)}), because ${oneLine(reason, 400)}.${fix ? ` To allow it: ${fix}` : ''}`;
}
