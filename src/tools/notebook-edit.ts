import { defineTool } from '../core/context.ts';
import { editing, pathsIn } from '../core/unmade.ts';
import { locate, notFound } from './files/locate.ts';
import description from './notebook-edit.md';

const tool = defineTool({
  name: 'NotebookEdit',
  description,
  deferred: true,
  inputSchema: {
    type: 'object',
    properties: {
      notebook_path: { type: 'string' },
      cell_id: { type: 'string' },
      new_source: { type: 'string' },
      cell_type: { type: 'string', enum: ['code', 'markdown'] },
      edit_mode: { type: 'string', enum: ['replace', 'insert', 'delete'] },
    },
    required: ['notebook_path'],
  },
  async prepare({ notebook_path, ...cellEdit }, context) {
    const { assertFresh, changeFiles, loadOriginal, withText } = await import('./files/change.ts');
    const { editNotebook } = await import('./files/notebook-editing.ts');
    const location = await locate(notebook_path, context);
    const before = await loadOriginal(location, context);
    if (!before) throw await notFound(location, context);
    assertFresh(location, before, context);
    const { text, report, shiftsIds } = editNotebook(before.text, cellEdit);
    // An id from before the shift would now change another cell, so the notebook no longer counts as read.
    const change = { ...withText(location, before, text, context), isBlind: shiftsIds };
    const warning = shiftsIds ? ' Later cells now have other ids: read the notebook again before the next edit.' : '';
    return changeFiles([change], report + warning, context);
  },
});

export const notebookEdit = editing(tool, ({ notebook_path }) => ({ paths: pathsIn(notebook_path) }));
