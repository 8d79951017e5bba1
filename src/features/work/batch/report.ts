import { oneLine, plural } from '../../../util/index.ts';
import type { Batch } from './ledger.ts';
import type { ItemOutcome } from './work.ts';

const BAR_CELLS = 12;
const MAX_OVERLAPS = 20;
const HEADINGS = { unknown: 'Cut off', failed: 'Failed', unapplied: 'Done, but not applied', done: 'Done' } as const;

const onHost = (name: string, host?: string): string => (host ? `${name} on ${host}` : name);

export function progressBar(
  { all, ended, failed }: Record<'all' | 'ended' | 'failed', number>,
  slowedTo?: number,
): string {
  const filled = Math.floor((BAR_CELLS * ended) / all);
  const parts = [
    `${'█'.repeat(filled)}${'░'.repeat(BAR_CELLS - filled)} ${ended}/${all}`,
    failed > 0 && `${failed} failed`,
    slowedTo && `slowed to ${slowedTo}`,
  ];
  return parts.filter(Boolean).join(' · ');
}

export const itemLine = (item: string, { status }: ItemOutcome): string => `${status} ${oneLine(item, 100)}`;

export function summaryOf({ plan: { id, items }, outcomes }: Batch): string {
  const count = (wanted: keyof typeof HEADINGS): number =>
    [...outcomes.values()].filter((outcome) => outcome.status === wanted).length;
  const others = {
    failed: count('failed'),
    'not applied': count('unapplied'),
    'with outcome unknown': count('unknown'),
    'not run': items.length - outcomes.size,
  };
  const parts = Object.entries(others).flatMap(([what, number]) => (number > 0 ? `, ${number} ${what}` : []));
  return `${id}: ${count('done')} of ${items.length} done${parts.join('')}.`;
}

/** What needs attention comes first, since a long report is cut in the middle. */
export function reportOf(batch: Batch): string {
  const { plan, outcomes } = batch;
  const ended = [...outcomes]
    .sort(([a], [b]) => a - b)
    .map(([index, outcome]) => ({ item: oneLine(plan.items[index] ?? ''), ...outcome }));
  const refused = ended.filter(({ refusal }) => refusal);
  const refusals =
    refused.length > 0
      ? [`${plural(refused.length, 'item')} had calls refused, such as because ${refused[0]?.refusal}.`]
      : [];
  const sections = Object.entries(HEADINGS).flatMap(([status, heading]) => {
    const lines = ended
      .filter((one) => one.status === status)
      .map(({ item, fault, refusal, report, host }) => {
        const text = [fault, report.trim()].filter(Boolean).join('\n').replace(/\n+/g, '\n  ');
        return `- ${onHost(item, host)}${refusal ? ' (a call was refused)' : ''}: ${text}`;
      });
    return lines.length > 0 ? `${heading}:\n${lines.join('\n')}` : [];
  });
  return [[summaryOf(batch), ...refusals].join('\n'), ...overlapsIn(ended), ...sections].join('\n\n');
}

function overlapsIn(ended: readonly (ItemOutcome & { item: string })[]): string[] {
  const writers = new Map<string, string[]>();
  for (const { item, written = [], host } of ended)
    for (const path of written.map((name) => onHost(name, host)))
      if (!writers.get(path)?.push(item)) writers.set(path, [item]);
  const shared = [...writers].filter(([, items]) => items.length > 1);
  const lines = shared.slice(0, MAX_OVERLAPS).map(([path, items]) => `- ${path}: ${oneLine(items.join(', '))}`);
  const more = shared.length > MAX_OVERLAPS ? [`- and ${shared.length - MAX_OVERLAPS} more`] : [];
  return lines.length > 0
    ? [['Changed by several items, so check that the changes agree:', ...lines, ...more].join('\n')]
    : [];
}
