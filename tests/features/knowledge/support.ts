import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { project } from '../../support/project.ts';

export const BILLING =
  '# Billing\n\n## Refunds\nRefunds are paid within eleven days.\n\n## Invoices\nInvoices go out monthly.\n';

/** A project, with the ways to use its library from a shell. */
export async function library(files = { 'docs/billing.md': BILLING }, options = {}) {
  const p = await project({ files, ...options });
  const knowledge = (...args) => p.run(['knowledge', ...args]);
  const succeeding = async (...args) => {
    const result = await knowledge(...args);
    expect(result.status, result.stderr).toBe(0);
    return result;
  };
  return Object.assign(p, {
    knowledge,
    ingest: (...args) => succeeding('ingest', ...args),
    search: async (...args) => JSON.parse((await succeeding('search', '--json', ...args)).stdout),
    /** The files of the passages that are found, each once. */
    filesFor: async (...args) => [...new Set((await p.search('--limit=100', ...args)).map(({ file }) => file))].sort(),
    /** A file of the project's library. */
    stored: (name) => {
      const [key] = readdirSync(p.path('~/.harness-code/knowledge')).filter((one) => one !== 'global');
      return `~/.harness-code/knowledge/${key}/${name}`;
    },
  });
}
