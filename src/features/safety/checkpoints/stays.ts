import { type Context, isSameFolder, MOVED, type Move } from '../../../plugin/index.ts';

/** A part of the session between two moves. */
export interface Stay {
  cwd: string;
  /** Its folder is the present project, under this name or another. */
  isHere: boolean;
}

/** The stays before the present one. An event's `stay` is an index in this list. */
export function earlierStays(context: Context): Stay[] {
  const moves = context.records(MOVED) as Move[];
  const now = moves.at(-1)?.to;
  return now ? moves.map(({ from }) => ({ cwd: from.cwd, isHere: isSameFolder(from, now) })) : [];
}

/** The other names that the project has had during the session. */
export const formerNames = (context: Context): string[] =>
  earlierStays(context).flatMap(({ cwd, isHere }) => (isHere && cwd !== context.cwd ? cwd : []));
