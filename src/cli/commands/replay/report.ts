import { diffLines } from 'diff';
import type { LoggedEvent, ResultRecord } from '../../../core/events.ts';
import { textOf } from '../../../core/messages.ts';
import { oneLine, plural } from '../../../util/index.ts';

const MAX_LINES = 20;
const DIFF_TIMEOUT_MS = 1000;

/** What differs from run to run whatever the code does: durations, times of day, and the names of stored output. */
const NOISE = /\b\d+(?:\.\d+)? ?(?:ms|s|seconds)\b|duration_ms:? [\d.]+|\b\d\d:\d\d(?::\d\d)?\b|outputs\/\w+\.txt/g;

const steady = ({ outcome, message }: ResultRecord): string =>
  `(${outcome})\n${textOf(message.content).replace(NOISE, '…')}\n`;

/** The status is 1 when any result differs. */
export function replayReport(
  recorded: readonly LoggedEvent[],
  replayed: ReadonlyMap<string, ResultRecord>,
  missingFiles: readonly string[],
): { text: string; status: number } {
  const summaries = new Map(
    recorded.flatMap((event) => (event.type === 'call' ? [[event.callId, event.summary]] : [])),
  );
  const results = recorded.flatMap((event) => (event.type === 'result' && !event.aside ? event : []));
  const counts = { same: 0, different: 0, skipped: 0 };
  const lines = missingFiles.length > 0 ? [`Not in the checkpoint: ${oneLine(missingFiles.join(', '), 300)}`] : [];
  for (const [at, before] of results.entries()) {
    const { callId } = before.message;
    const title = `Call ${at + 1}, ${oneLine(`${before.tool} ${summaries.get(callId) ?? ''}`, 100)}`;
    const after = replayed.get(callId);
    const verdict = !after ? 'skipped' : steady(before) === steady(after) ? 'same' : 'different';
    counts[verdict] += 1;
    if (!after)
      lines.push(
        `${title}: not replayed (${['ok', 'failed'].includes(before.outcome) ? 'it reaches outside the replay' : `it was ${before.outcome}`})`,
      );
    else if (verdict === 'different') lines.push(`${title}: differs`, ...changedLines(steady(before), steady(after)));
  }
  lines.push(
    `${plural(results.length, 'call')}: ${counts.same} the same, ${counts.different} different, ${counts.skipped} not replayed.`,
  );
  return { text: lines.join('\n'), status: counts.different > 0 ? 1 : 0 };
}

function changedLines(before: string, after: string): string[] {
  const lines = (diffLines(before, after, { timeout: DIFF_TIMEOUT_MS }) ?? [])
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) =>
      value
        .slice(0, -1)
        .split('\n')
        .map((line) => `  ${added ? '+' : '-'} ${oneLine(line, 200)}`),
    );
  return lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES), `  … ${lines.length - MAX_LINES} more`] : lines;
}
