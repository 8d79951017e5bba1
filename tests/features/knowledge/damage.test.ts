import { rmSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { until } from '../../support/project.ts';
import { KEYS, readyTerminal } from '../../support/terminal.ts';
import { BILLING, library } from './support.ts';

const SECTIONS = 400;

const manuals = (count, folder = 'docs', sections = SECTIONS) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, file) => [
      `${folder}/${file}.md`,
      Array.from(
        { length: sections },
        (_, at) => `# Part ${at}\n${`wombat ${folder} f${file} s${at} `.repeat(20)}\n`,
      ).join(''),
    ]),
  );

/** How many passages each stored document has. */
const sizesIn = async (p) =>
  Array.from((await p.knowledge('list', '.')).stdout.matchAll(/(\d+) passage/g), ([, count]) => Number(count));

test.each([
  ['is garbage', (p, index) => p.write(index, 'garbage '.repeat(1000))],
  ['has lost its middle', (p, index) => p.write(index, p.read(index, null).fill(7, 8192))],
  ['is missing', (p, index) => rmSync(p.path(index))],
])('an index that %s is rebuilt from the sources, naming those that are gone', async (_what, harm) => {
  const p = await library({ 'docs/billing.md': BILLING, 'docs/out.md': 'Refunds out', 'old.md': 'Refunds of old' });
  await p.ingest('docs', 'old.md');
  await p.knowledge('delete', 'docs/out.md');
  rmSync(p.path('old.md'));
  harm(p, p.stored('index.db'));
  const wasThere = p.exists(p.stored('index.db'));
  const { stdout, stderr } = await p.knowledge('search', 'refunds', '--json');
  expect(JSON.parse(stdout)).toMatchObject([{ file: 'docs/billing.md' }]);
  expect(stderr).toMatch(/old\.md is gone.*rebuilt from its sources: 1 document/s);
  expect(p.exists(p.stored('index.db.damaged'))).toBe(wasThere);
  expect((await p.knowledge('search', 'refunds')).stderr).toBe('');
});

test('a damaged list of sources is written again, and a newer one is left alone', async () => {
  const p = await library();
  await p.ingest('docs');
  const [path, whole] = [p.stored('sources.json'), p.read(p.stored('sources.json'))];
  p.write(path, '{"version": 1, "sour');
  expect((await p.knowledge('list')).stderr).toContain('sources.json is damaged');
  expect(p.read(path)).toBe(whole);
  p.write(path, '{"version": 2}');
  expect((await p.knowledge('ingest', 'docs')).stderr).toContain('written by a newer harness');
  expect(p.read(path)).toBe('{"version": 2}');
});

test('a kill leaves every document whole or absent, and the next ingest does the rest', async () => {
  const p = await library({ ...manuals(40), 'first.md': 'first' });
  await p.ingest('first.md');
  await p.knowledge('delete', 'first.md');
  const { child, ended } = p.start(['knowledge', 'ingest', 'docs']);
  await until(() => statSync(p.path(p.stored('index.db-wal')), { throwIfNoEntry: false })?.size > 2e6);
  child.kill('SIGKILL');
  await ended;
  const sizes = await sizesIn(p);
  expect(new Set(sizes)).toEqual(new Set([SECTIONS]));
  expect(sizes.length).toBeLessThan(40);
  expect((await p.ingest()).stdout).toContain(
    `${40 - sizes.length} added, ${sizes.length} unchanged.\nThe project library has ${40 * SECTIONS} passages`,
  );
});

test('Esc stops an ingest that shows its progress, and leaves whole documents', async () => {
  const p = await library(manuals(100));
  const t = await readyTerminal(p);
  t.say('/knowledge ingest docs');
  await t.sees(/Ingesting (?!1 )\d+ of 100/);
  t.type(KEYS.escape);
  await t.loses('Ingesting');
  const sizes = await sizesIn(p);
  expect(new Set(sizes)).toEqual(new Set([SECTIONS]));
  expect(sizes.length).toBeLessThan(100);
  t.say('/knowledge stats');
  await t.sees(new RegExp(`Documents +${sizes.length}\\b`));
});

test('several processes ingest and search at once, and nothing is lost or doubled', async () => {
  const p = await library({ ...manuals(10, 'a', 50), ...manuals(10, 'b', 50), ...manuals(10, 'both', 50) });
  await Promise.all([p.ingest('a', 'both'), p.ingest('both', 'b'), p.ingest('both'), p.search('wombat')]);
  expect(await sizesIn(p)).toEqual(Array(30).fill(50));
  expect(JSON.parse(p.read(p.stored('sources.json'))).sources).toEqual(['a', 'b', 'both'].map(p.path));
});
