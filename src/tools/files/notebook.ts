import { foldRedraws } from '../../core/escapes.ts';
import { isObject, type JsonObject, tryParseJson } from '../../core/json.ts';
import { headOf, tailOf } from '../../core/text.ts';

const MAX_OUTPUT_CHARS = 1000;

export interface Notebook extends JsonObject {
  cells: JsonObject[];
}

export function parseNotebook(text: string): Notebook | undefined {
  const value = tryParseJson(text);
  return isObject(value) && Array.isArray(value.cells) && value.cells.every(isObject) ? (value as Notebook) : undefined;
}

/** Notebooks older than format 4.5 have no ids, so their cells go by position. */
export function cellId(cell: JsonObject, index: number): string {
  return typeof cell.id === 'string' ? cell.id : `cell-${index}`;
}

function joinedText(value: unknown): string {
  return Array.isArray(value) ? value.join('') : typeof value === 'string' ? value : '';
}

/** Every cell with its id and whole source, and its outputs shortened. */
export function describeNotebook({ cells }: Notebook): string {
  return cells
    .map((cell, index) => {
      const outputs = (Array.isArray(cell.outputs) ? cell.outputs : []).filter(isObject).map(describeOutput).join('\n');
      const output = outputs ? `\n<output>\n${shortened(outputs)}\n</output>` : '';
      return `<cell id="${cellId(cell, index)}" type="${cell.cell_type}">\n${joinedText(cell.source)}${output}\n</cell>`;
    })
    .join('\n');
}

function describeOutput(output: JsonObject): string {
  if (output.output_type === 'error') return `${output.ename}: ${output.evalue}`;
  const { 'text/plain': plain, ...rich } = isObject(output.data) ? output.data : {};
  const text = foldRedraws(joinedText(output.text ?? plain)).trimEnd();
  return [text, ...Object.keys(rich).map((type) => `[${type}]`)].filter(Boolean).join(' ');
}

function shortened(text: string): string {
  if (text.length <= MAX_OUTPUT_CHARS) return text;
  return `${headOf(text, MAX_OUTPUT_CHARS / 2)}\n[${text.length - MAX_OUTPUT_CHARS} characters left out]\n${tailOf(text, MAX_OUTPUT_CHARS / 2)}`;
}
