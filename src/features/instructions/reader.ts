import { posix } from 'node:path';
import type { Context, Hooks } from '../../core/extension.ts';
import { displayPath, isWithin } from '../../core/paths.ts';
import { type Instruction, Library } from './library.ts';

const RECORD = 'instructions';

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
  const warned = new Set<string>();
  let library = new Library(context.workspace, context.setup);

  function tell(next: Omit<Reached, 'pinned'>): void {
    const applying = library.found.filter(({ path, when }) => !when || next.rules.includes(path));
    const texts = new Map(
      applying.map(({ path, text }) => [
        `instructions ${displayPath(path, context.cwd).replace(/["<>\n]/g, '_')}`,
        text,
      ]),
    );
    for (const kind of new Set([...reached.pinned, ...texts.keys()])) context.pin(kind, texts.get(kind));
    const latest = { folders: next.folders, rules: next.rules, pinned: [...texts.keys()] };
    if (JSON.stringify(latest) !== JSON.stringify(reached)) context.record(RECORD, latest);
    reached = latest;
    for (const problem of library.problems.filter((text) => !warned.has(text))) context.ui.warn(problem);
    for (const problem of library.problems) warned.add(problem);
  }

  async function reach(paths: string[]): Promise<void> {
    const folders = [...reached.folders];
    for (const folder of paths.flatMap((path) => foldersDownTo(path, context.setup.folders))) {
      if (looked.has(folder)) continue;
      looked.add(folder);
      const count = library.found.length;
      await library.addFolder(folder);
      if (library.found.length > count) folders.push(folder);
    }
    const waiting = library.found.filter(({ path, when }) => when && !reached.rules.includes(path));
    const rules = [...reached.rules];
    for (const rule of waiting) if (await fits(rule, paths)) rules.push(rule.path);
    if (folders.length + rules.length > reached.folders.length + reached.rules.length) tell({ folders, rules });
  }

  return {
    async beforeTurn() {
      library = await new Library(context.workspace, context.setup, context.hiddenUnder(context.cwd)).gather();
      looked.clear();
      for (const folder of reached.folders) await library.addFolder(folder);
      tell(reached);
    },
    beforeRun: ({ effects }) =>
      reach(
        effects.flatMap((effect) =>
          'path' in effect ? (effect.realPath ?? effect.path) : effect.kind === 'command' ? effect.cwd : [],
        ),
      ),
  };
}

/** From just below the project's folder down to `path`, which may be a folder itself. Dependencies don't instruct. */
function foldersDownTo(path: string, tops: readonly string[]): string[] {
  const isBelow = tops.some(
    (top) => top !== path && isWithin(top, path) && !path.slice(top.length).includes('/node_modules'),
  );
  return isBelow ? [...foldersDownTo(posix.dirname(path), tops), path] : [];
}

async function fits({ when }: Instruction, paths: string[]): Promise<boolean> {
  if (!when) return true;
  const { default: picomatch } = await import('picomatch');
  const matches = picomatch(
    when.patterns.flatMap((pattern) => [
      pattern,
      `${pattern.replace(/\/$/, '')}/**`,
      ...(pattern.includes('/') ? [] : [`**/${pattern}`]),
    ]),
    { dot: true },
  );
  return paths.some(
    (path) => isWithin(when.base, path) && path !== when.base && matches(posix.relative(when.base, path)),
  );
}
