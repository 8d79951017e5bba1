import { foldRedraws, headOf, isObject, type JsonObject, tailOf, tryParseJson } from '../../util/index.ts';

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

/** A picture among the outputs. `mark` stands for it in the text. */
export interface Plot {
  mark: string;
  base64: string;
}

/** Every cell with its id and whole source, and its outputs shortened. */
export function describeNotebook({ cells }: Notebook): { text: string; plots: Plot[] } {
  const plots: Plot[] = [];
  const described = cells.map((cell, index) => {
    const stored = (Array.isArray(cell.outputs) ? cell.outputs : []).filter(isObject);
    const outputs = stored.map((output) => describeOutput(output, plots)).join('\n');
    const output = outputs ? `\n<output>\n${shortened(outputs)}\n</output>` : '';
    return `<cell id="${cellId(cell, index)}" type="${cell.cell_type}">\n${joinedText(cell.source)}${output}\n</cell>`;
  });
  return { text: described.join('\n'), plots };
}

/** Adds the output's picture to `plots`. */
function describeOutput(output: JsonObject, plots: Plot[]): string {
  if (output.output_type === 'error') {
    const trace = foldRedraws(Array.isArray(output.traceback) ? output.traceback.join('\n') : '').trim();
    const error = `${output.ename}: ${output.evalue}`;
    return trace.endsWith(error) ? trace : `${trace}\n${error}`.trimStart();
  }
  const { 'text/plain': plain, ...rich } = isObject(output.data) ? output.data : {};
  // The plain form of rich text is often only the name of its class.
  const isPlaceholder = /^(?:<[\w.]+ (?:object|at 0x\w+)>)?$/.test(joinedText(plain));
  const richText = isPlaceholder ? (rich['text/markdown'] ?? rich['text/latex'] ?? rich['text/html']) : undefined;
  const marks = Object.entries(rich).map(([type, data]) => {
    if (!/^image\/(?:png|jpeg|gif|webp)$/.test(type)) return `[${type}]`;
    const mark = `[picture ${plots.length + 1}]`;
    plots.push({ mark, base64: joinedText(data) });
    return mark;
  });
  return [foldRedraws(joinedText(output.text ?? richText ?? plain)).trimEnd(), ...marks].filter(Boolean).join(' ');
}

function shortened(text: string): string {
  if (text.length <= MAX_OUTPUT_CHARS) return text;
  return `${headOf(text, MAX_OUTPUT_CHARS / 2)}\n[${text.length - MAX_OUTPUT_CHARS} characters left out]\n${tailOf(text, MAX_OUTPUT_CHARS / 2)}`;
}
