import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  root: fileURLToPath(new URL('../..', import.meta.url)),
  test: {
    include: ['tests/live/*.test.ts'],
    globalSetup: ['tests/live/support/setup.ts'],
    reporters: ['verbose'],
    // The server has one slot, so a second file would only queue behind the first.
    fileParallelism: false,
    testTimeout: 300_000,
  },
});
