import { defineTool } from '../core/context.ts';
import description from './task-input.md';

export const taskInput = defineTool({
  name: 'TaskInput',
  description,
  deferred: true,
  inputSchema: {
    type: 'object',
    properties: { task_id: { type: 'string' }, text: { type: 'string', minLength: 1 } },
    required: ['task_id', 'text'],
  },
  prepare: async ({ task_id: id, text }, context) =>
    (await import('./shell/typing.ts')).prepareTyping(id, text, context),
});
