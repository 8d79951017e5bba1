import { controlOf } from '../../core/control.ts';
import { messageOf } from '../../core/errors.ts';
import type { Context, Hooks, HookTypes } from '../../core/extension.ts';
import { USER_TYPED } from '../../core/gate.ts';
import { textOf } from '../../core/messages.ts';
import { isWithin } from '../../core/paths.ts';
import { oneLine } from '../../core/text.ts';
import { compare } from './compare.ts';
import { type Snapshot, snapshotsOf, TooMuch } from './snapshots.ts';
import { note } from './timeline.ts';

/** The first snapshot starts once the request has had time to go out. */
const HEAD_START_MS = 50;

export const UNDO_PIN = 'undo';

type Call = HookTypes['beforeRun'][0];

/** The paths that a call can change, or `undefined` when it could be any. */
function writesOf({ effects, writes }: Call): string[] | undefined {
  const lists = effects.map((effect) => {
    if (effect.kind === 'write') return [effect.realPath ?? effect.path];
    if (effect.kind === 'command') return writes;
    return effect.kind === 'unknown' || effect.kind === 'delegate' ? undefined : [];
  });
  return lists.includes(undefined) ? undefined : lists.flatMap((list) => list ?? []);
}

/**
 * Brackets each call that may change files with two snapshots, and notes the difference. So whatever changes between
 * calls is never taken for the agent's work.
 */
export function recorderHooks(context: Context): Hooks {
  const isEnabled =
    (context.settings.checkpoints as { enabled?: boolean } | undefined)?.enabled ?? controlOf(context).isKept;
  const snapshots = snapshotsOf(context);
  let headStart: NodeJS.Timeout | undefined;
  let first: Promise<unknown> | undefined;
  /** Why commands can't be covered, once that is known. */
  let tooMuch: string | undefined;

  async function ofProject(): Promise<Snapshot> {
    if (tooMuch) throw new TooMuch(tooMuch);
    return snapshots.ofProject().catch((error: unknown) => {
      if (error instanceof TooMuch && !tooMuch) {
        tooMuch = error.message;
        context.ui.warn(`/undo will cover edits here, but not what commands do: ${tooMuch}.`);
      }
      throw error;
    });
  }

  async function bracket(call: Call): Promise<{ after(): Promise<void> } | undefined> {
    const declared = writesOf(call)?.filter((path) => !isWithin(context.scratch, path));
    if (declared?.length === 0 || call.reason === USER_TYPED) return undefined;
    const giveUp = (why: string): undefined =>
      void note(context, { type: 'changes', changes: [], uncovered: [`${oneLine(call.summary, 60)} (${why})`] });
    if (!isEnabled) return giveUp('checkpoints are off');

    const paths = declared?.filter((path) => snapshots.covers(path));
    const outside =
      declared?.filter((path) => !snapshots.covers(path)).map((path) => `${path} (outside the project)`) ?? [];
    const isWhole = !paths || (await context.workspace.inspect(paths)).some((status) => status?.kind === 'folder');
    const take = (): Promise<Snapshot> => (isWhole ? ofProject() : snapshots.ofPaths(paths));
    const fail = (error: unknown): undefined => {
      if (!(error instanceof TooMuch))
        context.ui.warn(`No checkpoint could be taken, so /undo will not cover this. ${messageOf(error)}`);
      return giveUp(messageOf(error));
    };
    clearTimeout(headStart);
    if (isWhole) await first;
    const before = await take().catch(fail);
    const startedAt = Date.now();

    return (
      before && {
        async after() {
          const after = await take().catch(fail);
          const { changes = [], uncovered = [] } = after
            ? await compare(before, after, { startedAt, isWhole }, context)
            : {};
          if (changes.length + uncovered.length + outside.length > 0)
            note(context, { type: 'changes', changes, uncovered: [...uncovered, ...outside] });
        },
      }
    );
  }

  return {
    beforeTurn({ prompt }) {
      // Steering that came too late for a turn still belongs to it.
      if (prompt.length === 0) return;
      note(context, {
        type: 'turn',
        prompt: oneLine(textOf(prompt)),
        time: Date.now(),
        fromSeq: (context.history().at(-1)?.seq ?? 0) + 1,
      });
      if (!isEnabled || first || context.mode === 'plan') return;
      headStart = setTimeout(() => {
        first = snapshots.ofProject().catch(() => {});
      }, HEAD_START_MS);
    },
    beforeRun: bracket,
    async afterTurn() {
      clearTimeout(headStart);
      context.pin(UNDO_PIN, undefined);
      await snapshots.save();
    },
    close: () => snapshots.close(),
  };
}
