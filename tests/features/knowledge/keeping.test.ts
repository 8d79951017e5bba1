import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BILLING, library } from './support.ts';

test("a source on a disk that is away keeps its documents, and so does one that only this project's rule hides", async () => {
  const p = await library({ '~/disk/billing.md': BILLING });
  await p.ingest('--global', '~/disk');
  await p.knowledge('ingest', '--global', '--disallowedTools', 'Read(~/disk/**)');
  renameSync(p.path('~/disk'), p.path('~/away'));
  await p.knowledge('ingest', '--global');
  expect(await p.search('refunds')).toMatchObject([{ stale: 'gone' }]);
});

test('a source that has become a link out of the project is not followed unasked', async () => {
  const p = await library({ 'a.md': BILLING, 'b.md': 'Other.', '~/private.md': 'Zebras.' });
  await p.ingest('a.md', 'b.md');
  rmSync(p.path('a.md'));
  symlinkSync(p.path('~/private.md'), p.path('a.md'));
  expect([(await p.ingest()).stderr, await p.search('zebras')]).toEqual([
    expect.stringContaining('leads out of the project'),
    [],
  ]);
  await p.ingest('a.md');
  expect(await p.filesFor('zebras')).toEqual(['a.md']);
});

test('a document that opens with a rule loses nothing', async () => {
  const p = await library({ 'a.md': '---\n# Otters\nThey hold hands.\n\n---\nThe end.' });
  await p.ingest('a.md');
  expect(await p.filesFor('hands')).toEqual(['a.md']);
});

test('in a large library, a question about something else finds nothing for one word in common', async () => {
  const sections = Array.from({ length: 200 }, (_, at) => `# Part ${at}\nThe ${at % 20 ? 'usual' : 'best'} case.`);
  const p = await library({ 'a.md': `${sections.join('\n')}\n# 部署\n先备份。` });
  await p.ingest('a.md');
  const found = [];
  for (const question of ['the best way to roast a chicken', 'which is the best case?', '部署之前需要注意哪些事情'])
    found.push((await p.search(question)).length > 0);
  expect(found).toEqual([false, true, true]);
});
