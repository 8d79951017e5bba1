import { type Context, type Hooks, isLean } from '../../../plugin/index.ts';
import type { Extractor } from './extractor.ts';
import { settingsOf } from './inputs.ts';
import { folderPathsOf, SCOPES } from './paths.ts';
import { memoryStateOf } from './session-state.ts';

export function memoryHooks(context: Context): Hooks | undefined {
  const { enabled, extract, idleMinutes } = settingsOf(context);
  if (!enabled || context.depth > 0) return undefined;
  const { ui } = context;
  let extractor: Extractor | undefined;
  let catchesUpLater = false;
  let idleTimer: ReturnType<typeof setTimeout> | undefined;
  /** A model on this machine would keep the user's next prompt waiting. */
  const mayExtract = (): boolean => extract && !isLean(context.smallModel) && context.smallModel.provider !== 'local';
  const extracting = async (): Promise<Extractor | undefined> => {
    if (!mayExtract()) return undefined;
    extractor ??= (await import('./extractor.ts')).extractorOf(context);
    return extractor;
  };

  return {
    async sessionStart({ source }) {
      if (!ui.interactive || !(await context.local.stat((await folderPathsOf(context)).project))) return;
      await (await import('./reminder.ts')).countSession(context);
      // A session that is only looked at must not be charged for what another has left.
      if (source === 'resume') catchesUpLater = true;
      else (await extracting())?.catchUp();
    },
    async beforeTurn() {
      clearTimeout(idleTimer);
      memoryStateOf(context).indexedStamps = undefined;
      await tellIndex(context);
      if (catchesUpLater) (await extracting())?.catchUp();
      catchesUpLater = false;
    },
    async beforeCompact() {
      (await extracting())?.collect();
      await tellIndex(context, { isFresh: true });
    },
    afterCompact: async () => (await extracting())?.extractInBackground(),
    afterTurn() {
      if (!ui.interactive || !mayExtract()) return;
      clearTimeout(idleTimer);
      idleTimer = setTimeout(
        () => void extracting().then((it) => it?.extractInBackground()),
        idleMinutes * 60_000,
      ).unref();
    },
    sessionEnd: async () => (ui.interactive ? (await extracting())?.collect() : undefined),
    async close() {
      clearTimeout(idleTimer);
      await extractor?.close();
    },
  };
}

/** Pins the list of memories. It is not told again at each change, since the model knows what it has saved. */
async function tellIndex(context: Context, { isFresh = false } = {}): Promise<void> {
  const told = memoryStateOf(context);
  if (told.isListTold && !isFresh) return;
  const folders = await folderPathsOf(context);
  const statuses = await context.local.inspect(SCOPES.map((scope) => folders[scope]));
  const present = SCOPES.filter((_scope, at) => statuses[at]);
  const text = present.length > 0 ? await (await import('./briefing.ts')).briefing(present, context) : undefined;
  context.pin('memory', text);
  told.isListTold = true;
}
