import { defineTool } from '../core/tool.ts';
import { effectOn, locate } from './files/locate.ts';
import description from './read.md';

export const read = defineTool({
  name: 'Read',
  description,
  lean: { description: 'Shows a file, or lists a folder.', fields: ['file_path', 'offset'] },
  inputSchema: {
    type: 'object',
    properties: {
      file_path: { type: 'string' },
      offset: { type: 'integer', minimum: 0, description: 'First line' },
      limit: { type: 'integer', minimum: 1, description: 'Number of lines' },
    },
    required: ['file_path'],
  },
  async prepare({ file_path, offset, limit }, context) {
    const location = await locate(file_path, context);
    return {
      summary: location.label,
      effects: [effectOn(location, 'read')],
      run: async ({ signal }) =>
        (await import('./files/reading.ts')).readPath(location, { offset, limit }, context, signal),
    };
  },
});
