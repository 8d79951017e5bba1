import { countLines, plural } from '../core/text.ts';
import { defineTool } from '../core/tool.ts';
import { editing, pathsIn } from '../core/unmade.ts';
import { locate } from './files/locate.ts';
import description from './write.md';

const tool = defineTool({
  name: 'Write',
  description,
  lean: { description: 'Creates a new file.', fields: ['file_path', 'content'] },
  inputSchema: {
    type: 'object',
    properties: { file_path: { type: 'string' }, content: { type: 'string' } },
    required: ['file_path', 'content'],
  },
  async prepare({ file_path, content }, context) {
    const { assertFresh, changeFiles, loadOriginal, withText } = await import('./files/change.ts');
    if (file_path.endsWith('/')) throw new Error(`${file_path} names a folder, not a file.`);
    const location = await locate(file_path, context);
    const before = await loadOriginal(location, context);
    if (before) assertFresh(location, before, context);
    const text = before ? inStyleOf(before.text, content.toWellFormed()) : content.toWellFormed();
    const report = `${before ? 'Replaced' : 'Created'} ${location.label} (${plural(countLines(text), 'line')}).`;
    return changeFiles([withText(location, before, text, context)], report, context);
  },
});

export const write = editing(tool, ({ file_path }) => ({ paths: pathsIn(file_path) }));

/** The model is shown neither byte-order marks nor carriage returns, so it can't be expected to keep them. */
function inStyleOf(original: string, content: string): string {
  const text = content.replace(/^\ufeff/, '');
  const isCrlf = (original.match(/\r\n/g)?.length ?? 0) * 2 > (original.match(/\n/g)?.length ?? 0);
  return isCrlf ? text.replace(/\r?\n/g, '\r\n') : text;
}
