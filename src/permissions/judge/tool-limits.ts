// What `sandbox.filesystem` keeps from commands, the file tools do not hand over either.
import { foldersUp } from '../../util/index.ts';
import type { Policy } from '../policy.ts';
import { fitsWildcards } from '../rules/rule.ts';
import type { Verdict } from '../verdict.ts';
import type { Access } from './path.ts';

/** The length of the innermost path that holds `path` and that an entry names, or -1. The longer match wins. */
function depthOf(entries: readonly string[], path: string): number {
  const patterns = entries.map((entry) => entry.replace(/(?:\/\*{1,2})?\/?$/, '').replaceAll('**/', '*') || '/');
  return foldersUp(path).find((above) => patterns.some((pattern) => fitsWildcards(pattern, above)))?.length ?? -1;
}

export function isUnreadable(path: string, { sandbox: { paths }, folders, scratch, readable }: Policy): boolean {
  if (!paths?.denyRead.length) return false;
  // The sandbox shows these too, whatever is hidden around them.
  const open = [...folders, scratch, ...readable];
  return [paths, paths.managed ?? paths].some(
    ({ denyRead, allowRead }) => depthOf(denyRead, path) > depthOf([...allowRead, ...open], path),
  );
}

export function limitOn({ kind, path, realPath }: Access, policy: Policy): Verdict | undefined {
  const { sandbox, folders } = policy;
  // Whoever closes the whole project to commands means the tools to do the editing.
  const isPart = (entry: string): boolean => folders.every((folder) => depthOf([entry], folder) < 0);
  if ([path, realPath].some((end) => isUnreadable(end, policy)))
    return { answer: 'refuse', reason: 'sandbox.filesystem.denyRead lists it' };
  const closed = kind === 'write' ? (sandbox.paths?.denyWrite.filter(isPart) ?? []) : [];
  return closed.length > 0 && [path, realPath].some((end) => depthOf(closed, end) >= 0)
    ? { answer: 'mustAsk', reason: 'sandbox.filesystem.denyWrite lists it' }
    : undefined;
}
