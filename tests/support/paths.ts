import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const MAIN = join(ROOT, 'dist/main.js');

/** The variables with which the binary's long timers go off at once. */
export const HURRIED = { NODE_OPTIONS: `--require ${JSON.stringify(join(ROOT, 'tests/support/hurry.cjs'))}` };
