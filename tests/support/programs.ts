import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The path of a system program. Without it a test is skipped, loudly, on a user's machine, and fails in CI. */
export function need(program, { skip }, alsoIn = []) {
  const path = [...process.env.PATH.split(delimiter), ...alsoIn]
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (path) return path;
  if (process.env.CI) throw new Error(`${program} is not installed, and CI skips nothing.`);
  console.warn(`SKIPPED: this test needs ${program}, which is not installed.`);
  return skip();
}
