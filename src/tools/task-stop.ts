import { defineTool } from '../core/tool.ts';
import { jobsOf, withRemarks } from './shell/jobs.ts';
import description from './task-stop.md';

export const taskStop = defineTool({
  name: 'TaskStop',
  description,
  deferred: true,
  inputSchema: { type: 'object', properties: { task_id: { type: 'string' } }, required: ['task_id'] },
  prepare({ task_id: id }, context) {
    const { child, output } = jobsOf(context).get(id);
    return {
      summary: id,
      effects: [{ kind: 'session' }],
      async run() {
        const wasRunning = await child.isAlive();
        await child.stop();
        return withRemarks(await output.take(), [
          wasRunning ? 'Stopped' : 'It had already ended',
          ...jobsOf(context).removals(),
        ]);
      },
    };
  },
});
