import { readSmallText } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { hashOf, isObject, plural, tryParseJson, UsageError } from '../../../util/index.ts';
import { propose, type Step } from './dream-plan.ts';
import { fileOf } from './memory.ts';
import { housekeeping } from './paths.ts';
import { startCounting } from './reminder.ts';
import { commitUnlessChanged } from './save.ts';
import { memoryStateOf } from './session-state.ts';
import { type Changes, MemoryStore } from './store.ts';

const MAX_READ = 2000;
const VERSION = 1;

/** What takes the latest dream back: the texts that it replaced, and the hashes of those that it wrote. */
interface DreamUndo {
  version: number;
  before: Record<string, string>;
  after: Record<string, string>;
}

export async function runDream(args: string, context: Context): Promise<void> {
  const { ui } = context;
  const words = args.split(/\s+/).filter(Boolean);
  if (words.some((word) => !['global', 'undo', '--yes'].includes(word)))
    throw new UsageError('Use /dream [global] [--yes], or /dream [global] undo.');
  const store = await MemoryStore.open(words.includes('global') ? 'global' : 'project', context);
  if (words.includes('undo')) return undo(store, context);

  const { names, total } = await store.latest(MAX_READ);
  const memories = (await store.readAll(names)).filter(({ flaw }) => !flaw);
  if (memories.length === 0) return ui.show('There are no memories to tidy.');
  const { steps, considered } = await propose(memories, context);
  await startCounting(context);
  if (considered < total) ui.show(`Looked at ${considered} of ${total}: the latest, and those like them.`);
  if (steps.length === 0) return ui.show('Nothing needs merging.');

  ui.show(steps.map(described).join('\n\n'));
  const isApproved = words.includes('--yes') || (await ui.confirm('Apply this plan?'));
  if (!isApproved)
    return ui.show(`Nothing was changed.${ui.interactive ? '' : ' /dream --yes applies a plan unasked.'}`);
  const sources = steps.flatMap((step) => step.sources);
  const archive = await commitUnlessChanged(store, sources, () => changesFor(steps, store, context), context);
  memoryStateOf(context).isListTold = false;
  const merged = steps.filter(({ result }) => result).length;
  ui.show(
    `${plural(sources.length, 'file')} became ${merged}. /dream ${words.includes('global') ? 'global ' : ''}undo takes that back, and the originals are in ${archive}`,
  );
}

function described({ sources, reason, result }: Step): string {
  const names = sources.map(({ name }) => name).join(', ');
  const why = reason ? `\n  Why: ${reason}` : '';
  return result
    ? `Merge ${names} into "${result.title}"${why}\n${result.content.replace(/^/gm, '  ')}`
    : `Drop ${names}${why}`;
}

const undoPath = ({ folder }: MemoryStore): string => housekeeping(folder, 'last-dream.json');

async function changesFor(steps: readonly Step[], store: MemoryStore, context: Context): Promise<Changes> {
  const sources = steps.flatMap((step) => step.sources);
  const written = new Map<string, string>();
  for (const { result } of steps)
    if (result)
      written.set(await store.freeName(result.title, [...written.keys()]), context.secrets.scrub(fileOf(result)));
  const dreamUndo: DreamUndo = {
    version: VERSION,
    before: Object.fromEntries(sources.map(({ name, text }) => [name, text])),
    after: Object.fromEntries(Array.from(written, ([name, text]) => [name, hashOf(text)])),
  };
  await context.local.writeFile(undoPath(store), Buffer.from(JSON.stringify(dreamUndo)), 0o600);
  return Object.fromEntries([...written, ...sources.map(({ name }) => [name, null])]);
}

/** What has been written or edited since the dream stays. */
async function undo(store: MemoryStore, context: Context): Promise<void> {
  const { local, ui } = context;
  const restored = await store.locked(async () => {
    const kept = tryParseJson((await readSmallText(undoPath(store), local, Infinity)) ?? '');
    if (!isObject(kept) || kept.version !== VERSION) return undefined;
    const { before, after } = kept as unknown as DreamUndo;
    const changes = new Map<string, string | null>();
    for (const { name, text } of await store.readAll(Object.keys(after)))
      if (hashOf(text) === after[name]) changes.set(name, null);
    for (const [name, text] of Object.entries(before)) {
      const now = await store.read(name);
      if (now?.text !== text)
        changes.set(now ? await store.freeName(name, [...changes.keys(), ...Object.keys(before)]) : name, text);
    }
    await store.commit(Object.fromEntries(changes), { isVerbatim: true });
    await local.remove(undoPath(store));
    return Object.keys(before).length;
  });
  memoryStateOf(context).isListTold = false;
  ui.show(restored === undefined ? 'There is no dream to take back.' : `Brought back ${plural(restored, 'file')}.`);
}
