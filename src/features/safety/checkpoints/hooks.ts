import { FILE_WATCH } from '../../../plugin/files.ts';
import type { Context, Hooks, ServiceKey } from '../../../plugin/index.ts';
import { type CallWatch, type Recorder, recorderOf } from './recorder.ts';

/** A session and its children share a workspace, and all their calls go on the one timeline. */
const RECORDER: ServiceKey<Recorder> = { name: 'checkpoints.recorder', isInherited: true };

export function recorderHooks(context: Context): Hooks {
  if (context.depth === 0) context.provide(RECORDER, recorderOf(context));
  const recorder = context.service(RECORDER);
  // What is done in a checkout of its own reaches the project only through a later call.
  if (recorder?.project !== context.cwd) return {};

  const open = new Set<Promise<CallWatch | undefined>>();
  const end = async (opening: Promise<CallWatch | undefined>): Promise<void> =>
    open.delete(opening) ? (await opening)?.after() : undefined;
  // A call that was interrupted before it began never ends its bracket.
  const endAll = async (): Promise<void> => void (await Promise.allSettled(Array.from(open, end)));
  const beforeRun: Hooks['beforeRun'] = async (call) => {
    const opening = recorder.watchCall(call, context);
    open.add(opening);
    return { after: () => end(opening), onSettled: (await opening)?.onSettled };
  };
  if (context.depth > 0) return { beforeRun, afterTurn: endAll };
  context.provide(FILE_WATCH, recorder);
  return {
    beforeRun,
    beforeTurn: ({ prompt }) => recorder.startTurn(prompt),
    beforeRequest: () => recorder.beforeRequest(),
    afterTurn: () => recorder.endTurn(endAll()),
    close: () => recorder.close(),
  };
}
