import { sleep, within } from '../core/async.ts';
import { defineTool } from '../core/tool.ts';
import { describeExit, jobsOf, withRemarks } from './shell/jobs.ts';
import { sandboxRemarks } from './shell/sandbox-remarks.ts';
import description from './task-output.md';

const DEFAULT_WAIT_MS = 30_000;
const POLL_MS = 50;

export const taskOutput = defineTool({
  name: 'TaskOutput',
  description,
  deferred: true,
  inputSchema: {
    type: 'object',
    properties: {
      task_id: { type: 'string' },
      block: { type: 'boolean' },
      timeout: { type: 'number', minimum: 0, maximum: 600_000 },
    },
    required: ['task_id'],
  },
  prepare({ task_id: id, block, timeout = DEFAULT_WAIT_MS }, context) {
    const { child, output, isLeftover } = jobsOf(context).get(id);
    return {
      summary: id,
      effects: [{ kind: 'session' }],
      async run({ signal }) {
        const deadline = Date.now() + (block ? timeout : 0);
        while (Date.now() < deadline && !signal.aborted && (await child.isAlive())) await sleep(POLL_MS);
        const exit = (await child.isAlive()) ? undefined : await within(1000, child.exited);
        const state = !exit ? 'Still running' : exit.stoppedBy ? 'Stopped' : isLeftover ? 'Ended' : describeExit(exit);
        const text = await output.take(!exit);
        const blocked = child.takeRemoved
          ? sandboxRemarks(text, exit !== undefined && exit.code !== 0, child, context.cwd)
          : [];
        return withRemarks(text, [state, ...blocked]);
      },
    };
  },
});
