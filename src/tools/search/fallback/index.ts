// Ripgrep's answers from git, find and grep, in two processes at most.
import { posix } from 'node:path';
import type { Host } from '../../../core/host.ts';
import type { Search } from '../lines.ts';
import { grepFiles } from './content.ts';
import { listFiles } from './files.ts';
import { filterOf } from './filters.ts';
import { needsRipgrep, parseQuery } from './query.ts';

export async function searchWithUtilities(search: Search, host: Host): Promise<{ timedOut: boolean }> {
  const { target, cwd, signal, onLine } = search;
  const query = parseQuery(search.args);
  if (query.multiline) throw needsRipgrep('A multiline search');
  const prefix = target === '.' ? '' : target.replace(/\/?$/, '/');
  const isWanted = filterOf(query, prefix);
  const path = posix.resolve(cwd, target);
  if ((await host.stat(path))?.kind === 'file') return grepFiles([target], query, { ...search, isOneFile: true }, host);

  const { names, timedOut } = await listFiles(
    path,
    { heedsIgnoreFiles: !query['no-ignore'], follows: query.follow },
    signal,
    host,
  );
  const files = names.filter(isWanted).map((name) => prefix + name);
  if (query.files) files.every((file) => onLine(file));
  else if ((await grepFiles(files, query, search, host)).timedOut) return { timedOut: true };
  return { timedOut };
}
