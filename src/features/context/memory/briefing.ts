import { type Context, isLean } from '../../../plugin/index.ts';
import { indexForModel, isStale, readIndex } from './index-file.ts';
import { folderPathsOf, housekeeping, type Scope } from './paths.ts';

const LEAD =
  'Memories from earlier sessions, which may be out of date. MemoryLookup gives one whole, or searches them all:';
/** Of the budget of one MEMORY.md. */
const SHARES: Record<Scope, number> = { project: 1, global: 0.5, claude: 1 };
const LEAN_SHARE = 0.2;

/** What the model is told of the memories in those folders. */
export async function briefing(scopes: readonly Scope[], context: Context): Promise<string | undefined> {
  const { local, model } = context;
  const folders = await folderPathsOf(context);
  const lines: string[] = [];
  for (const scope of scopes) {
    const folder = folders[scope];
    let text = await readIndex(folder, local);
    const hasPendingChange = scope !== 'claude' && (await local.stat(housekeeping(folder, 'pending.json')));
    if (scope !== 'claude' && (hasPendingChange || (await isStale(text, folder, local)))) {
      const { MemoryStore } = await import('./store.ts');
      text = await (await MemoryStore.open(scope, context)).freshIndex();
    }
    lines.push(...indexForModel(text, scope, SHARES[scope] * (isLean(model) ? LEAN_SHARE : 1)));
  }
  return lines.length > 0 ? [LEAD, ...lines].join('\n') : undefined;
}
