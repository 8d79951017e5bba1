import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const MAIN = join(ROOT, 'dist/main.js');

/** The variables with which the binary does not wait out a timer of this length. */
export const hurrying = (ms) => ({
  NODE_OPTIONS: `--require ${JSON.stringify(join(ROOT, 'tests/support/hurry.cjs'))}`,
  HURRIED_MS: String(ms),
});
