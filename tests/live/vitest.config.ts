import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.ts';

export default defineConfig({
  root: fileURLToPath(new URL('../..', import.meta.url)),
  plugins: usual.plugins,
  test: {
    include: ['tests/live/*.test.ts'],
    globalSetup: ['tests/live/support/setup.ts'],
    reporters: ['verbose'],
    // The server has one slot, so a second file would only queue behind the first.
    fileParallelism: false,
    testTimeout: 300_000,
  },
});
