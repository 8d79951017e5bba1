import { basename } from 'node:path';
import { defineTool } from '../core/context.ts';
import { editing, pathsIn } from '../core/unmade.ts';
import { spelledOut } from '../host/look-alike.ts';
import { countLines, plural } from '../util/index.ts';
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
    // The model may mean to replace it, or to make a second file with the plain name.
    if (location.isLookAlike && basename(location.path) !== basename(file_path))
      throw new Error(
        `Not written: the name looks like that of ${spelledOut(location.label)}. Give that to replace it, or rename it with mv.`,
      );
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
