import { type Action, agentsOf, boundTo, type Context, type Effect } from '../../../plugin/index.ts';
import { withRemarks } from '../../../plugin/shell.ts';
import { oneLine } from '../../../util/index.ts';
import { batchToResume, remaining } from './ledger.ts';
import { type BatchInput, checkInput, planBatch } from './plan.ts';
import { itemLine, reportOf, summaryOf } from './report.ts';
import { runBatch } from './run.ts';

export function prepareBatch(input: BatchInput, unbound: Context): Action {
  const { prompt = '', resume, items_file: file, glob } = input;
  if (unbound.depth > 0) throw new Error('A subagent cannot start a batch.');
  if (resume) batchToResume(resume, unbound);
  else checkInput(input);
  const reads = [file, glob && '.'].flatMap((path): Effect[] => (path && !resume ? [{ kind: 'read', path }] : []));
  return {
    summary: resume ? `resume ${resume}` : oneLine(prompt, 80),
    // One at a time, since each has a pool of its own.
    effects: [{ kind: 'delegate' }, { kind: 'session' }, ...reads],
    async run({ signal, onOutput }) {
      const context = boundTo(signal, unbound);
      const batch = resume ? batchToResume(resume, context) : await planBatch(input, context);
      await agentsOf(context).admit(batch.plan.type, context);
      const stop = await runBatch(batch, context, {
        onItem: (item, outcome) => onOutput(`${itemLine(item, outcome)}\n`),
      });
      const rest = `Batch with {"resume": "${batch.plan.id}"} runs the items that failed or have not run.`;
      const remarks = [...(stop?.error ? [stop.error] : []), ...(remaining(batch).length > 0 ? [rest] : [])];
      return {
        content: withRemarks(reportOf(batch), remarks),
        isError: stop !== undefined,
        view: { kind: 'text', text: [summaryOf(batch), stop?.error].filter(Boolean).join(' ') },
      };
    },
  };
}
