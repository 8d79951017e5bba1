import { type Context, excessOf, type Hooks, type InventoryItem } from '../../../plugin/index.ts';
import { displayPath, fitsAny, foldersDownTo, formatBytes, isWithin, oneAtATime, plural } from '../../../util/index.ts';
import { type Instruction, InstructionLoader } from './loader.ts';

const RECORD = 'instructions';
const LARGEST_NAMED = 3;

/** What has to survive a resume. */
interface Reached {
  /** Subfolders that work has reached, and files whose `paths` it has matched. */
  folders: string[];
  rules: string[];
  pinned: string[];
}

/** Pins each instruction file. So one that changes is told again, and so are all after a compaction. */
export function instructionHooks(context: Context): Hooks {
  let reached: Reached = (context.records(RECORD).at(-1) as Reached | undefined) ?? {
    folders: [],
    rules: [],
    pinned: [],
  };
  const looked = new Set<string>();
  let current: InstructionLoader | undefined;

  function readAll(): Promise<InstructionLoader> {
    looked.clear();
    return loadInstructions(context, reached.folders);
  }

  function tell({ found, problems }: InstructionLoader, { folders, rules }: Omit<Reached, 'pinned'>): void {
    const applying = found.filter(({ path, when }) => !when || rules.includes(path));
    const error = tooLong(applying, context);
    if (error) {
      context.endTurn({ reason: 'error', error });
      return;
    }
    const texts = new Map(applying.map(({ path, text }) => [kindOf(path, context.cwd), text]));
    for (const kind of reached.pinned.filter((kind) => !texts.has(kind))) {
      context.pin(kind, undefined);
      context.note(kind, 'These instructions no longer apply.');
    }
    for (const [kind, text] of texts) context.pin(kind, text);

    const latest = { folders, rules, pinned: [...texts.keys()] };
    if (JSON.stringify(latest) !== JSON.stringify(reached)) context.record(RECORD, latest);
    reached = latest;
    for (const { text } of problems) context.ui.warnOnce(text);
  }

  async function reach(paths: string[]): Promise<void> {
    // A mention or a typed command can come before the first turn.
    current ??= await readAll();
    const loader = current;
    const folders = [...reached.folders];
    const onTheWay = paths.flatMap((path) => foldersDownTo(path, context.setup.folders));
    await loader.prefetch(onTheWay.filter((folder) => !looked.has(folder)));
    for (const folder of onTheWay) {
      if (looked.has(folder)) continue;
      looked.add(folder);
      const count = loader.found.length;
      await loader.addFolder(folder);
      if (loader.found.length > count) folders.push(folder);
    }
    const waiting = loader.found.filter(({ path, when }) => when && !reached.rules.includes(path));
    const rules = [...reached.rules];
    for (const { path, when } of waiting) if (when && (await fitsAny(when, paths))) rules.push(path);
    tell(loader, { folders, rules });
  }

  /** Calls run side by side, and each must build on what the one before has reached. */
  const inTurn = oneAtATime();

  return {
    async beforeTurn() {
      current = await readAll();
      tell(current, reached);
    },
    beforeRun({ effects, named = [] }) {
      const paths = effects.flatMap((effect) =>
        'path' in effect ? (effect.realPath ?? effect.path) : effect.kind === 'command' ? effect.cwd : [],
      );
      return inTurn(() => reach([...paths, ...named.map(({ realPath }) => realPath)]));
    },
  };
}

/** Why no request could hold them all, if so. Leaving some out would drop rules that nobody chose to drop. */
function tooLong(instructions: readonly Instruction[], { model, cwd }: Context): string | undefined {
  const excess = excessOf(
    instructions.map(({ text }) => text),
    model,
  );
  if (!excess) return undefined;
  const largest = instructions
    .toSorted((a, b) => b.text.length - a.text.length)
    .slice(0, LARGEST_NAMED)
    .map(({ path, text }) => `${displayPath(path, cwd)} (${formatBytes(Buffer.byteLength(text))})`);
  return `The instructions, in ${plural(instructions.length, 'file')}, are too long, so nothing was sent: ${excess}. The largest: ${largest.join(', ')}. Shorten them, or give rules "paths".`;
}

export async function instructionInventory(context: Context): Promise<InventoryItem[]> {
  const reached = context.records(RECORD).at(-1) as Reached | undefined;
  const { found, problems } = await loadInstructions(context, reached?.folders ?? []);
  const item = (path: string) => ({ kind: 'instruction file', name: displayPath(path, context.cwd), source: path });
  return [
    ...found.map(({ path, when }) => ({ ...item(path), detail: when && `applies to ${when.patterns.join(', ')}` })),
    ...problems.map(({ path, text }) => ({ ...item(path), fault: text })),
  ];
}

async function loadInstructions(context: Context, reachedFolders: readonly string[]): Promise<InstructionLoader> {
  const loader = await new InstructionLoader(
    context.workspace,
    context.setup,
    context.gate.hiddenUnder(context.cwd),
  ).gather();
  // The session may have reached them before it moved to another project.
  const folders = reachedFolders.filter((folder) => context.setup.folders.some((top) => isWithin(top, folder)));
  await loader.prefetch(folders);
  for (const folder of folders) await loader.addFolder(folder);
  return loader;
}

const kindOf = (path: string, cwd: string): string => `instructions ${displayPath(path, cwd).replace(/["<>\n]/g, '_')}`;
