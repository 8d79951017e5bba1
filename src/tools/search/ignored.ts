// A search that finds nothing looks among the ignored files too, or the model would take it that there is no such thing.
import type { Context } from '../../core/context.ts';
import type { Search } from './lines.ts';
import { ripgrep } from './ripgrep.ts';

const MAX_NAMED = 10;
const LIMIT_MS = 2000;

/** The lines to add to an empty result. `search` lists files, and `nameOf` gives how to show one that is wanted. */
export async function amongIgnored(
  search: Omit<Search, 'onLine'>,
  nameOf: (file: string) => string | undefined,
  context: Context,
): Promise<string[]> {
  if (!(await context.workspace.ripgrep())) return [];
  const names: string[] = [];
  const onLine = (file: string): boolean => {
    const name = nameOf(file);
    return name === undefined || names.push(name) <= MAX_NAMED;
  };
  const args = [...search.args, '--no-ignore'];
  const { timedOut } = await ripgrep({ ...search, args, onLine, timeoutMs: LIMIT_MS }, context);
  if (names.length === 0) return timedOut ? ['Ignored files were not all searched.'] : [];
  const more = timedOut || names.length > MAX_NAMED ? ['[There may be more. Give an ignored folder as the path.]'] : [];
  return ['But these ignored files do:', ...names.slice(0, MAX_NAMED).sort(), ...more];
}
