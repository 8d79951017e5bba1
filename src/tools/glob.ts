import { defineTool } from '../core/context.ts';
import description from './glob.md';

export const glob = defineTool({
  name: 'Glob',
  description,
  lean: false,
  inputSchema: {
    type: 'object',
    properties: {
      pattern: { type: 'string', minLength: 1 },
      path: { type: 'string', description: 'Folder to look in' },
    },
    required: ['pattern'],
  },
  prepare: async ({ pattern, path = '.' }, context) =>
    (await import('./search/glob.ts')).prepareGlob(pattern, path, context),
});
