// When /dream is worth suggesting.
import type { Context } from '../../../plugin/index.ts';
import { readHousekeeping, writeHousekeeping } from './housekeeping.ts';
import { folderPathsOf, isMemoryFile } from './paths.ts';

const FILE = 'reminder.json';
const [MIN_MS, MIN_SESSIONS] = [24 * 3600_000, 5];

export const startCounting = (context: Context): Promise<void> =>
  writeHousekeeping(FILE, { since: Date.now(), sessions: 0 }, context);

export async function countSession(context: Context): Promise<void> {
  const kept = await readHousekeeping(FILE, context);
  const [since, sessions] = [Number(kept.since) || Date.now(), (Number(kept.sessions) || 0) + 1];
  const isDue = sessions >= MIN_SESSIONS && Date.now() - since >= MIN_MS;
  const files = isDue ? await context.local.list((await folderPathsOf(context)).project) : [];
  if (files.filter(({ name }) => isMemoryFile(name)).length < 2)
    return writeHousekeeping(FILE, { since, sessions }, context);
  context.ui.show({ kind: 'text', text: 'Memories have been piling up. /dream can tidy them.', tones: ['muted'] });
  await startCounting(context);
}
