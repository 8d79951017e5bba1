import { defineConfig } from 'vitest/config';

export default defineConfig({
  plugins: [
    {
      name: 'files-as-text',
      transform: (text, id) =>
        /\.(?:md|jinja|py|sh)$/.test(id) ? { code: `export default ${JSON.stringify(text)};`, map: null } : null,
    },
  ],
  test: {
    include: ['tests/**/*.test.ts'],
    exclude: ['tests/live/**'],
    setupFiles: ['tests/support/setup.ts'],
    // Most of a test's time is spent waiting for a child process.
    maxWorkers: 3,
    // Tests share no state, so the modules are loaded once for each worker.
    isolate: false,
    testTimeout: 60_000,
    server: { deps: { external: [/\/dist\//] } },
  },
});
