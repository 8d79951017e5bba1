import { defineTool } from '../core/context.ts';
import description from './task-stop.md';
import { taskNamed } from './tasks.ts';

export const taskStop = defineTool({
  name: 'TaskStop',
  description,
  deferred: true,
  inputSchema: { type: 'object', properties: { task_id: { type: 'string' } }, required: ['task_id'] },
  prepare({ task_id: id }, context) {
    const task = taskNamed(id, context);
    return { summary: id, effects: [{ kind: 'session' }], run: () => task.stop() };
  },
});
