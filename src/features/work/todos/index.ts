import { type Context, defineExtension, defineTool } from '../../../plugin/index.ts';
import description from './description.md';
import type { TodoList } from './list.ts';

const listOf = async (context: Context): Promise<TodoList> => (await import('./list.ts')).todoListOf(context);

const todoWrite = defineTool({
  name: 'TodoWrite',
  description,
  lean: false,
  inputSchema: {
    type: 'object',
    properties: {
      todos: {
        type: 'array',
        items: {
          type: 'object',
          properties: {
            content: { type: 'string' },
            status: { type: 'string', enum: ['pending', 'in_progress', 'completed'] },
            activeForm: { type: 'string', description: 'As in "Running tests"' },
            phase: { type: 'string' },
          },
          required: ['content', 'status'],
        },
      },
    },
    required: ['todos'],
  },
  prepare: async ({ todos }, context) => (await listOf(context)).prepare(todos, context.isAside),
});

export const todos = defineExtension({
  name: 'todos',
  tools: [todoWrite],
  commands: [
    {
      name: 'todos',
      description: 'Show the todo list',
      isImmediate: true,
      run: async (_args, context) => (await listOf(context)).show(),
    },
  ],
  async load(context) {
    const ifUsed = async (): Promise<TodoList | undefined> =>
      context.records('todos').length > 0 ? listOf(context) : undefined;
    (await ifUsed())?.draw();
    return {
      beforeTurn: async ({ prompt }) => (await ifUsed())?.startTurn(prompt.length > 0),
      beforeRequest: async () => (await ifUsed())?.keepInSight(),
    };
  },
});
