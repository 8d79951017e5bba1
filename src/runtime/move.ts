import { statSync } from 'node:fs';
import type { Places } from '../config/places.ts';
import type { SessionJournal } from '../session/journal.ts';
import { MOVED, type Move, type SessionFolder } from '../session/moves.ts';
import { attempt } from '../util/index.ts';

export function sessionFolderOf({ cwd, remote }: Places): SessionFolder {
  const stats = remote ? undefined : attempt(() => statSync(cwd, { bigint: true }));
  // An inode alone would not do, since a new folder often gets that of one just removed.
  return { cwd, folderId: stats?.birthtimeNs ? `${stats.ino}-${stats.birthtimeNs}` : undefined };
}

/**
 * If the session last ran in another folder than `to`, logs that, tells the model, and gives that folder.
 * `first` is where it began.
 */
export function noteMove(journal: SessionJournal, first: SessionFolder, to: SessionFolder): string | undefined {
  const { cwd, folderId } = (journal.state.records.get(MOVED)?.at(-1) as Move | undefined)?.to ?? first;
  if (cwd === to.cwd) return undefined;
  // First, so that a crash between them can't leave the shell in the other project.
  journal.append({ type: 'record', name: 'shell.cwd', data: to.cwd });
  journal.append({
    type: 'pin',
    kind: 'folder',
    text: `This session has moved from ${cwd} to ${to.cwd}. That is now the project, and the shell was put there. Earlier paths are of the old folder, and files here may differ.`,
  });
  journal.append({ type: 'record', name: MOVED, data: { from: { cwd, folderId }, to } satisfies Move });
  return cwd;
}
