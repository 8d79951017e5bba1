// Puts a server's answers into words, within bounds and without the files that rules hide.
import { type Context, isLean } from '../../../plugin/index.ts';
import { displayPath, hostPath, isWithin, oneLine } from '../../../util/index.ts';
import { readSource } from './documents.ts';
import { type Diagnostic, ERROR, linesOf, type Position } from './protocol.ts';

export interface Place {
  path: string;
  start: Position | undefined;
  /** Said in place of the line that is there. */
  text?: string;
}

export const maxRows = ({ model }: Context): number => (isLean(model) ? 25 : 150);

export async function isHidden(path: string, { gate, workspace, cwd }: Context): Promise<boolean> {
  if (!hostPath.isAbsolute(path)) return false;
  return [path, await workspace.realPath(path).catch(() => path)].some(gate.hiddenUnder(cwd));
}

export const withRest = (rows: string[], total: number): string =>
  [...rows, ...(total > rows.length ? [`[${total - rows.length} more are left out.]`] : [])].join('\n');

/** A row for each, as `path:line:column: text`. Empty when there is none to show. */
export async function listPlaces(places: Place[], context: Context, limit = maxRows(context)): Promise<string> {
  const hidden = new Set<string>();
  for (const path of new Set(places.map(({ path }) => path))) if (await isHidden(path, context)) hidden.add(path);
  const visible = places.filter(({ path }) => !hidden.has(path));
  const sources = new Map<string, string[]>();
  const rows: string[] = [];
  for (const { path, start = { line: 0, character: 0 }, text } of visible.slice(0, limit)) {
    if (text === undefined && !sources.has(path)) sources.set(path, await quotableLines(path, context));
    const said = text === undefined ? oneLine(sources.get(path)?.[start.line] ?? '', 160) : oneLine(text, 400);
    rows.push(`${displayPath(path, context.cwd)}:${start.line + 1}:${start.character + 1}${said && `: ${said}`}`);
  }
  return withRest(rows, visible.length);
}

/** Reading outside the project takes approval, and a server's word must not stand in for that. */
async function quotableLines(path: string, { workspace, setup }: Context): Promise<string[]> {
  const realPath = hostPath.isAbsolute(path) ? await workspace.realPath(path).catch(() => '') : '';
  const isInProject = setup.folders.some((folder) => isWithin(folder, realPath));
  return linesOf((isInProject && (await readSource(realPath, workspace))) || '');
}

export const severityOf = ({ severity }: Diagnostic): number => severity ?? ERROR;

export function placeOfDiagnostic(path: string, diagnostic: Diagnostic): Place {
  const { range, message, code } = diagnostic;
  const label = severityOf(diagnostic) === ERROR ? 'error' : 'warning';
  return { path, start: range.start, text: `${label}${code === undefined ? '' : ` ${code}`}: ${message}` };
}
