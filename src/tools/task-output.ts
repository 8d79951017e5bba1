import { sleep } from '../core/async.ts';
import { taskNamed } from '../core/tasks.ts';
import { defineTool } from '../core/tool.ts';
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
    const task = taskNamed(id, context);
    return {
      summary: id,
      effects: [{ kind: 'session' }],
      async run({ signal }) {
        const deadline = Date.now() + (block ? timeout : 0);
        while (Date.now() < deadline && !signal.aborted && (await task.isRunning())) await sleep(POLL_MS);
        return task.read();
      },
    };
  },
});
