import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runAgent } from '../../../dist/library/index.js';
import { need } from '../../support/programs.ts';
import { call } from '../../support/project.ts';
import { BILLING, library } from './support.ts';

const lookup = (query) => call('KnowledgeLookup', { query });

test('the model is told of a library only once there is one, and finds passages in both with their places', async () => {
  const p = await library({ 'docs/billing.md': BILLING, '~/notes/部署.md': '# 部署\n部署之前必须先备份数据库。\n' });
  p.model.add(lookup('refunds'), 'ok');
  await p.run(['-p', 'go']);
  expect(p.model.requests[0].said).not.toContain('KnowledgeLookup searches');
  expect(p.results()[0]).toContain('The library is empty');
  expect(p.exists('~/.harness-code/knowledge')).toBe(false);

  await p.ingest('docs');
  await p.ingest('--global', '~/notes');
  p.model.add([lookup('how long do refunds take'), lookup('怎么备份数据库'), lookup('giraffe')], 'ok');
  await p.run(['-p', 'go']);
  expect(p.model.requests[2].said).toContain('KnowledgeLookup searches it');
  expect(p.results()).toEqual([
    '[1] docs/billing.md:4 (Billing > Refunds)\nRefunds are paid within eleven days.',
    `[1] ${p.home}/notes/部署.md:2 (部署)\n部署之前必须先备份数据库。`,
    'No passage matches.',
  ]);
});

test("a project's library is shared by its folders, and another project sees only the global one", async (t) => {
  const p = await library({ 'docs/billing.md': BILLING, '~/other/refunds.md': 'Refunds elsewhere.' });
  execFileSync(need('git', t), ['init', '-q'], { cwd: p.cwd, env: p.cleanEnv });
  await p.ingest('docs');
  await p.ingest('~/other', '--global');
  const librariesFrom = async (cwd) =>
    JSON.parse((await p.run(['knowledge', 'search', '--json', 'refunds'], { cwd, unconfigured: true })).stdout)
      .map(({ library }) => library)
      .sort();
  expect(await librariesFrom('docs')).toEqual(['global', 'project']);
  expect(await librariesFrom('~/other')).toEqual(['global']);
});

test('it is off where settings files are not read', async () => {
  const p = await library();
  await p.ingest('docs');
  p.model.add(lookup('refunds'), 'ok');
  await runAgent('go', p.options);
  expect(p.model.requests[0].said).not.toContain('KnowledgeLookup searches');
  expect(p.results()[0]).toContain('The knowledge library is off');
});

test('a changed or vanished file is said to be so, until ingesting again takes that in', async () => {
  const p = await library({ 'docs/a.md': 'wombat one', 'docs/b.md': 'wombat two', 'docs/c.md': 'wombat three' });
  await p.ingest('docs');
  p.write('docs/a.md', 'wombat uno');
  p.write('docs/b.md', 'wombat two');
  rmSync(p.path('docs/c.md'));
  p.write('docs/d.md', 'wombat four');
  const states = async () => (await p.search('wombat')).map(({ text, stale = '' }) => `${text} ${stale}`.trim()).sort();
  expect(await states()).toEqual(['wombat one changed', 'wombat three gone', 'wombat two']);
  expect((await p.knowledge('list')).stdout).toContain('3 documents, 1 changed, 1 gone');
  p.model.add(lookup('one'), 'ok');
  await p.run(['-p', 'go']);
  expect(p.results()[0]).toContain('The file has changed since it was ingested.');

  expect((await p.ingest()).stdout).toContain('1 added, 1 updated, 1 unchanged, 1 removed');
  expect(await states()).toEqual(['wombat four', 'wombat two', 'wombat uno']);
});

test('what is deleted from a folder stays out until it is named again, and no file is touched', async () => {
  const p = await library({ 'docs/a.md': 'wombat a', 'docs/old/b.md': 'wombat b', 'docs/older.md': 'wombat c' });
  await p.ingest('docs');
  await p.knowledge('delete', 'docs/old');
  await p.ingest();
  expect(await p.filesFor('wombat')).toEqual(['docs/a.md', 'docs/older.md']);
  await p.ingest('docs');
  expect((await p.knowledge('stats')).stdout).toMatch(/Documents +3\nPassages +3/);
  await p.knowledge('delete', 'docs');
  expect((await p.knowledge('list')).stdout).toContain('The library is empty');
  expect(p.read('docs/old/b.md')).toBe('wombat b');
});

test.each(['deny', 'ask'])(
  'what a Read rule under %s hides is not ingested, nor given if it came first',
  async (kind) => {
    const p = await library({ 'docs/open.md': 'wombat a', 'docs/private/pay.md': 'wombat b' });
    symlinkSync('docs/private/pay.md', p.path('link.md'));
    await p.ingest('docs', 'link.md');
    p.write('~/.harness-code/config.json', { permissions: { [kind]: ['Read(./docs/private/**)'] } });
    expect(await p.filesFor('wombat')).toEqual(['docs/open.md']);

    p.write('docs/private/new.md', 'wombat c');
    expect((await p.ingest()).stderr).toContain('Skipped docs/private/new.md: a Read rule hides it');
    p.write('~/.harness-code/config.json', {});
    expect(await p.filesFor('wombat')).toEqual(['docs/open.md']);
  },
);

test('a query full of operators is taken as words, and JSON keeps what cannot be seen', async () => {
  const text = 'Refunds \u202e\u009b\u{e0041} are paid.';
  const p = await library({ 'a.md': text });
  await p.ingest('a.md');
  for (const query of ['"refunds* NEAR( OR -x:^ {title}: NOT', "what's --force refunds'"])
    expect(await p.search(query)).toMatchObject([{ text }]);
  expect(await p.search('*"()')).toEqual([]);
  expect((await p.run(['-p', "/knowledge search what's the refunds' time"])).stdout).toContain('a.md:1');
});

test('a wrong command names its fault, and changes nothing', async () => {
  const p = await library({ 'docs/billing.md': BILLING, 'src/main.js': 'code' });
  await p.ingest('docs');
  for (const [args, fault] of [
    [['ingets'], 'Did you mean ingest?'],
    [['ingest', 'doc'], 'doc does not exist. Did you mean docs?'],
    [['ingest', 'src'], 'src has no markdown, text, HTML or PDF file'],
    [['ingest', 'docs', '--grpah'], 'has no --grpah'],
    [['delete', 'docs', 'corrupt.md'], 'corrupt.md is not in the project library'],
    [['search', 'x', '--mode', 'best'], '--mode takes keyword, fused or graph'],
    [['search', 'x', '--mode', 'fused'], 'needs embeddings'],
    [['search', 'x', '--mode', 'graph'], 'There is no graph yet'],
    [['search', 'x', '--limit', '0'], '--limit takes a number'],
  ]) {
    const { status, stderr } = await p.knowledge(...args);
    expect(stderr).toContain(fault);
    expect(status).not.toBe(0);
  }
  expect((await p.knowledge('list')).stdout).toBe('Project library\ndocs  1 document\n');
  expect(p.exists(p.stored('index.db.damaged'))).toBe(false);
});

test('a document of many passages can be replaced and deleted', async () => {
  const manual = (word) => Array.from({ length: 20 }, (_, at) => `# Part ${at}\n${word}\n`).join('');
  const p = await library({ 'a.md': manual('wombat') });
  await p.ingest('a.md');
  p.write('a.md', manual('koala'));
  await p.ingest();
  expect([await p.filesFor('wombat'), await p.filesFor('koala')]).toEqual([[], ['a.md']]);
  expect((await p.knowledge('delete', 'a.md')).stdout).toContain('Took 1 document');
});
