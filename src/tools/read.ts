import { defineTool } from '../core/context.ts';
import { toContent } from '../core/messages.ts';
import { spelledOut } from '../host/look-alike.ts';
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
      pages: { type: 'string', description: 'Of a PDF: 1-5' },
    },
    required: ['file_path'],
  },
  async prepare({ file_path, offset, limit, pages }, context) {
    const location = await locate(file_path, context);
    return {
      summary: location.label,
      effects: [effectOn(location, 'read')],
      async run({ signal }) {
        const { readPath } = await import('./files/reading.ts');
        const output = await readPath(location, { offset, limit, pages }, context, signal);
        if (!location.isLookAlike) return output;
        const name = `[Its name differs from what you typed. A command needs it exactly: ${spelledOut(location.label)}]`;
        return { ...output, content: [...toContent(output.content), ...toContent(name)] };
      },
    };
  },
});
