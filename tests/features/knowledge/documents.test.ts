import { execFileSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { pdf } from '../../support/pdf.ts';
import { need } from '../../support/programs.ts';
import { BILLING, library } from './support.ts';

const placesOf = (passages) => passages.map(({ heading, lines }) => [heading, ...lines]).sort((a, b) => a[1] - b[1]);

test('passages follow headings of both kinds, but not those in frontmatter, fences or comments', async () => {
  const lines = [
    ...['---', 'title: wombat', '---', 'A wombat preface.', ''],
    ...['Guide', '=====', 'The wombat begins.', ''],
    ...['## The `run` [command](run.md) ##', '````sh', '# wombat comment', '```', '# still code', '````', ''],
    ...['Limits', '------', '<!--', '# no heading', '-->', '- a wombat item', '---', ''],
    '# Bare wombat',
  ];
  const p = await library({ 'guide.md': lines.join('\n') });
  await p.ingest('guide.md');
  expect(placesOf(await p.search('wombat'))).toEqual([
    ['guide.md', 4, 4],
    ['Guide', 8, 8],
    ['Guide > The run command', 11, 15],
    ['Guide > Limits', 19, 23],
    ['Bare wombat', 25, 25],
  ]);
});

test('a long section is split into bounded passages, with true lines and nothing lost', async () => {
  const paragraphs = Array.from({ length: 12 }, (_, at) => `${'wombat '.repeat(30)}p${at}\n${'burrow '.repeat(20)}end`);
  const text = `# Long\n\n${paragraphs.join('\n\n')}\n\n${'wombat😀'.repeat(500)}\n`;
  const p = await library({ 'long.md': text });
  await p.ingest('long.md');
  const passages = await p.search('long', '--limit', '100');
  for (const { text: passage, lines } of passages) {
    expect(passage.length).toBeLessThanOrEqual(1200);
    const source = text.split('\n').slice(lines[0] - 1, lines[1]);
    expect(source.join('\n')).toContain(passage);
  }
  for (const paragraph of paragraphs) expect(passages.some((one) => one.text.includes(paragraph))).toBe(true);
});

test('a BOM, CRLF and UTF-16 change nothing', async () => {
  const saved = `\ufeff${BILLING.replaceAll('\n', '\r\n')}`;
  const p = await library();
  for (const content of [saved, Buffer.from(saved, 'utf16le')]) {
    p.write('docs/billing.md', content);
    await p.ingest('docs');
    expect(await p.search('refunds')).toMatchObject([
      { heading: 'Billing > Refunds', lines: [4, 4], text: 'Refunds are paid within eleven days.' },
    ]);
  }
});

test('a web page has headings and no lines, and a PDF has pages and its bookmarks', async () => {
  const p = await library({
    'docs/page.html':
      '<h1>Zoo</h1><script>wombat()</script><h2>Feeding</h2><p>A wombat eats <a href="food/grass.html">grass</a> &amp; roots.</p>',
    'docs/book.pdf': pdf(['Kangaroos hop.', 'The wombat digs.'], { bookmarks: { Hoppers: 1, Diggers: 2 } }),
    'docs/notes.txt': '# not a heading\nwombat\n',
  });
  await p.ingest('docs');
  const found = (await p.search('wombat')).map(({ score, library, ...passage }) => passage);
  expect(found.sort((a, b) => a.file.localeCompare(b.file))).toEqual([
    { file: 'docs/book.pdf', heading: 'Diggers', page: 2, text: 'The wombat digs.' },
    { file: 'docs/notes.txt', heading: 'notes.txt', lines: [1, 2], text: '# not a heading\nwombat' },
    { file: 'docs/page.html', heading: 'Zoo > Feeding', text: 'A wombat eats grass & roots.' },
  ]);
});

test('files that cannot be ingested are named with the reason, and the rest go in', async (t) => {
  const p = await library({
    'docs/billing.md': BILLING,
    'docs/binary.md': Buffer.from([0xff, 0, 1, 2, 0x80, 0, 3, 4, 0]),
    'docs/huge.txt': '',
    'docs/empty.md': '',
    'docs/locked.pdf': pdf(['Secret'], { isEncrypted: true }),
    'docs/scan.pdf': pdf(['']),
    'docs/torn.pdf': 'no PDF at all',
  });
  truncateSync(p.path('docs/huge.txt'), 3 * 1024 ** 3);
  execFileSync(need('mkfifo', t), [p.path('pipe.md')]);
  const { stdout, stderr } = await p.ingest('docs', 'pipe.md');
  expect(stdout).toContain('1 added, 7 skipped');
  for (const reason of [
    'binary.md: it is binary',
    'huge.txt: it has 3 GB, and the limit is 10 MB',
    'empty.md: it has no text',
    'locked.pdf: it is encrypted',
    'scan.pdf: it has no text that can be read',
    "torn.pdf: it can't be read as a PDF",
    'pipe.md: it is not a regular file',
  ])
    expect(stderr).toContain(reason);
});

test.for(['node_modules/', 'node_modules/**', '/node_modules/*'])(
  'a walk skips what git ignores, unless the named folder is itself ignored by %s',
  async (rule, t) => {
    const names = ['a.md', 'build/b.md', 'code.js', 'node_modules/x/docs/build/c.md'];
    const p = await library({
      '.gitignore': `${rule}\nbuild/\n`,
      ...Object.fromEntries(names.map((name) => [name, `wombat in ${name}`])),
    });
    execFileSync(need('git', t), ['init', '-q'], { cwd: p.cwd, env: p.cleanEnv });
    await p.ingest('node_modules/x/docs');
    await p.ingest('.');
    expect(await p.filesFor('wombat')).toEqual(['a.md', 'node_modules/x/docs/build/c.md']);
  },
);

test('a page is read in the encoding that it declares, unless it is in UTF-8 by now', async () => {
  const head = '<meta charset="gbk"><p>';
  const p = await library({
    'docs/old.html': Buffer.from(`${head}old \xd6\xd0\xce\xc4`, 'latin1'),
    'docs/new.html': `${head}new 中文`,
  });
  await p.ingest('docs');
  expect(await p.filesFor('中文')).toEqual(['docs/new.html', 'docs/old.html']);
});

test('a path may have the @ that completes it, unless that is part of its name', async () => {
  const p = await library({ 'docs/a.md': 'wombat a', '@types/b.md': 'wombat b', 'types/c.md': 'wombat c' });
  await p.ingest('@docs/', '@types');
  expect(await p.filesFor('wombat')).toEqual(['@types/b.md', 'docs/a.md']);
});
