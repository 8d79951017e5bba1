import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, project } from '../../support/project.ts';
import { open, textIn } from '../open.ts';

const files = { '~/notes/mine.md': 'OUTSIDE' };
const lastTold = (p) => textIn(p.model.requests.at(-1));

test.each([
  ['an import', (p) => p.write('AGENTS.md', '@~/notes/mine.md')],
  ['an import in a folder above', (p) => p.write('sub/../AGENTS.md', '@../home/notes/mine.md'), 'sub'],
  ['a linked file', (p) => symlinkSync(p.path('~/notes/mine.md'), p.path('CLAUDE.md'))],
  ['a linked folder of rules', (p) => symlinkSync(p.path('~/notes'), p.path('.claude/rules'))],
])('%s that leaves the project is inert until trusted', async (_name, arrange, cwd = '.') => {
  const p = await project({ files: { ...files, 'sub/x': 'x' }, script: ['ok', 'ok'] });
  mkdirSync(p.path('.claude'));
  arrange(p);
  const options = { cwd: p.path(cwd), readSettingsFiles: true };
  const untrusted = await open(p, options);
  await untrusted.prompt('go');
  expect(lastTold(p)).not.toContain('OUTSIDE');
  expect(untrusted.warnings).toEqual([expect.stringContaining('trust')]);

  await (await open(p, { ...options, trust: true })).prompt('go');
  expect(lastTold(p)).toContain('OUTSIDE');
});

test('harness trust lets an import in, but not one that the project names later', async () => {
  const p = await project({
    files: { ...files, '~/more.md': 'MORE', 'AGENTS.md': '@~/notes/mine.md' },
    script: ['ok', 'ok'],
  });
  await p.run(['trust']);
  await p.run(['-p', 'go']);
  expect(lastTold(p)).toContain('OUTSIDE');

  p.write('AGENTS.md', '@~/notes/mine.md @~/more.md');
  await p.run(['-p', 'go']);
  expect([/OUTSIDE/.test(lastTold(p)), /MORE/.test(lastTold(p))]).toEqual([true, false]);
});

test("a subfolder's import from outside is left out, and the user is told", async () => {
  const p = await project({
    files: { ...files, 'sub/AGENTS.md': 'INSIDE @~/notes/mine.md', 'sub/x': 'x' },
    script: [call('Read', { file_path: 'sub/x' }), 'ok'],
  });
  const session = await open(p);
  await session.prompt('go');

  expect(lastTold(p).match(/INSIDE|OUTSIDE/g)).toEqual(['INSIDE']);
  expect(session.warnings).toEqual([expect.stringContaining('sub/AGENTS.md leads out of the project')]);
});

test("the user's own file imports from anywhere with no trust", async () => {
  const p = await project({ files: { ...files, '~/.claude/CLAUDE.md': '@~/notes/mine.md' }, script: ['ok'] });
  await (await open(p, { readSettingsFiles: true })).prompt('go');

  expect(lastTold(p)).toContain('OUTSIDE');
});
