import type { Host } from '../../../core/host.ts';
import { headOf, oneLine } from '../../../util/index.ts';
import { type Search, streamLines } from '../lines.ts';
import script from './content.sh';
import { needsRipgrep, type Query } from './query.ts';
import { translate } from './regex.ts';

const [NO_SYNTAX, NOT_FOUND] = [3, 127];

/** A file that is searched by name may be binary, and its lines do not bear its name. */
type ContentSearch = Search & { isOneFile?: boolean };

/** Gives `onLine` what ripgrep would print for these files. */
export async function grepFiles(
  files: readonly string[],
  query: Query,
  search: ContentSearch,
  host: Host,
): Promise<{ timedOut: boolean }> {
  if (query['only-matching'] && contextOf(query).some(Boolean)) throw needsRipgrep('-o with lines of context');
  const { perl, extended = '', ignoresCase } = translate(query.regexp ?? '', query['only-matching'] === true);
  const { code, complaint, timedOut } = await streamLines(
    {
      argv: ['sh', '-c', script],
      cwd: search.cwd,
      env: {
        LC_ALL: 'C.UTF-8',
        perl,
        extended,
        matching: query['ignore-case'] || ignoresCase ? '-i' : '',
        showing: showing(query),
      },
      input: files.map((file) => `${file.startsWith('/') ? '' : './'}${file}\0`).join(''),
      signal: search.signal,
      onLine: reshaping(query, search),
    },
    host,
  );
  if (code === NO_SYNTAX) throw needsRipgrep('This pattern', 'write it as a POSIX extended expression');
  if (code === NOT_FOUND) throw needsRipgrep('Without grep and xargs, a search');
  const fault = complaint.split('\n').find((line) => line !== '' && !line.includes('warning:'));
  // A complaint about one file would give away its name, which a rule may hide.
  if (code !== null && (fault || code !== 0))
    throw new Error(`grep failed: ${oneLine(fault?.split(': ').at(-1) ?? `status ${code}`, 500)}`);
  return { timedOut };
}

/** How many lines come before and after a match. */
const contextOf = (query: Query): number[] =>
  [query['before-context'], query['after-context']].map((lines) => Math.trunc(Number(lines ?? query.context)) || 0);

function showing(query: Query): string {
  if (query.count) return '-c';
  if (query['files-with-matches']) return '-c -m 1';
  const [before, after] = contextOf(query);
  return ['-n', query['only-matching'] && '-o', before && `-B ${before}`, after && `-A ${after}`]
    .filter(Boolean)
    .join(' ');
}

/** Turns the script's lines into ripgrep's. */
function reshaping(query: Query, { onLine, isOneFile }: ContentSearch): (line: string) => boolean {
  const hasContext = contextOf(query).some(Boolean);
  const columns = Number(query['max-columns'] ?? Infinity);
  let [heading, file, isBinary, hasShown, needsBreak] = ['', '', false, false, false];

  return (line) => {
    if (heading || line.startsWith('/')) {
      heading += `${line}\n`;
      if (!line.endsWith('\0')) return true;
      [file, isBinary, heading] = [heading.slice(2, -2).replace(/^\.\//, ''), heading[1] === 'b', ''];
      needsBreak = hasShown && hasContext;
      return true;
    }
    const label = isOneFile ? '' : `${file}\0`;
    if (line === '0' || (isBinary && !isOneFile)) return true;
    if (query['files-with-matches']) return onLine(file);
    if (query.count) return onLine(label + line);
    if (isBinary) return onLine('binary file matches');
    if (line === '--') return onLine(line);

    if (needsBreak && !onLine('--')) return false;
    [hasShown, needsBreak] = [true, false];
    const [, number = '', text = ''] = /^(\d+[:-])(.*?)\r?$/s.exec(line) ?? [];
    const shown = text.length > columns ? `${headOf(text, columns)} [... omitted end of long line]` : text;
    return onLine(label + (query['no-line-number'] ? '' : number) + shown);
  };
}
