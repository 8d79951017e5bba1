import { applyEdits, findNodeAtLocation, type JSONPath, modify, parseTree } from 'jsonc-parser';
import type { JsonObject } from '../../util/index.ts';
import { hashOf } from '../../util/index.ts';
import { eolNear } from './lines.ts';
import { cellId, parseNotebook } from './notebook.ts';

export interface CellEdit {
  new_source?: string;
  cell_id?: string;
  cell_type?: 'code' | 'markdown';
  edit_mode?: 'replace' | 'insert' | 'delete';
}

interface EditedNotebook {
  text: string;
  report: string;
  /** Cells that go by position have moved. */
  shiftsIds?: boolean;
}

/** Changes one cell in the notebook's text. Nothing else is written again, so other cells keep their bytes. */
export function editNotebook(text: string, edit: CellEdit): EditedNotebook {
  const notebook = parseNotebook(text);
  if (!notebook) throw new Error('The file is not a Jupyter notebook: it is not JSON with a list of cells.');
  const { new_source: source, cell_id: id, cell_type: type, edit_mode: mode = 'replace' } = edit;
  const ids = notebook.cells.map(cellId);
  const isAppended = mode === 'insert' && id === 'end' && !ids.includes(id);
  const index = isAppended ? ids.length - 1 : ids.indexOf(id ?? '');
  if (index === -1 && !isAppended && (id || mode !== 'insert')) {
    throw new Error(
      `${id ? `There is no cell "${id}"` : 'cell_id is required'}. The cells are ${ids.slice(0, 50).join(', ')}.`,
    );
  }
  const shiftsIds = notebook.cells.slice(index + 1).some((cell) => typeof cell.id !== 'string');
  if (mode === 'delete') return { text: withoutCell(text, index), report: `Deleted cell ${id}.`, shiftsIds };
  if (source === undefined) throw new Error(`new_source is required to ${mode} a cell.`);
  const lines = source === '' ? [] : source.toWellFormed().split(/(?<=\n)/);

  if (mode === 'insert') {
    const hasIds = Number(notebook.nbformat) > 4 || Number(notebook.nbformat_minor) >= 5;
    const isCode = type !== 'markdown';
    const cell: JsonObject = {
      cell_type: type ?? 'code',
      ...(isCode && { execution_count: null }),
      // The id follows from the edit, so that a replay, or a second `prepare`, gives the cell the same one.
      ...(hasIds && { id: hashOf(`${index} ${source} ${text}`).slice(0, 8) }),
      metadata: {},
      ...(isCode && { outputs: [] }),
      source: lines,
    };
    const next = ids[index + 1];
    const place = next === undefined ? 'at the end' : index === -1 ? 'at the top' : `between ${id} and ${next}`;
    const hint = index === -1 && next !== undefined ? ' To append, give cell_id "end".' : '';
    return {
      text: withValue(text, ['cells', index + 1], cell, true),
      report: `Inserted cell ${cellId(cell, index + 1)} ${place}.${hint}`,
      shiftsIds,
    };
  }

  // Outputs of the old source would be taken for those of the new.
  const fields: JsonObject =
    (type ?? notebook.cells[index]?.cell_type) === 'code'
      ? { execution_count: null, outputs: [], attachments: undefined }
      : { execution_count: undefined, outputs: undefined };
  const changes = Object.entries({ ...fields, ...(type && { cell_type: type }), source: lines });
  return {
    text: changes.reduce((result, [key, value]) => withValue(result, ['cells', index, key], value), text),
    report: `Replaced cell ${id}.`,
  };
}

/** Not left to `modify`, which breaks JSON that has no white space after the last item of a list. */
function withoutCell(text: string, index: number): string {
  const tree = parseTree(text);
  const list = tree && findNodeAtLocation(tree, ['cells']);
  const [previous, cell, next] = [index - 1, index, index + 1].map((at) => list?.children?.[at]);
  if (!list || !cell) throw new Error('The cell could not be found in the text of the notebook.');
  const cut = (start: number, end: number): string => text.slice(0, start) + text.slice(end);
  if (next) return cut(cell.offset, next.offset);
  if (previous) return cut(previous.offset + previous.length, cell.offset + cell.length);
  return cut(list.offset + 1, list.offset + list.length - 1);
}

function withValue(text: string, path: JSONPath, value: unknown, isArrayInsertion = false): string {
  const indent = /^\s*\{\r?\n([ \t]+)/.exec(text)?.[1];
  const formattingOptions = indent
    ? { insertSpaces: indent[0] === ' ', tabSize: indent.length, eol: eolNear(text, 0) }
    : undefined;
  return applyEdits(text, modify(text, path, value, { formattingOptions, isArrayInsertion }));
}
