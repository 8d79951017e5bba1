import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { ARMED } from '../../frontends/terminal/input/drive.ts';
import { pdf } from '../../support/pdf.ts';
import { project, until } from '../../support/project.ts';
import { readyTerminal } from '../../support/terminal.ts';
import { containing, drive, failure, numbered, toolTurns } from '../../tools/drive.ts';
import { allowing, fetching, LOOPBACK, redirect, site, typed } from './support.ts';

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

/** Fetches each route once, and gives what follows the address in each result. */
async function fetchAll(routes) {
  const [p, s] = [await project(), await site(routes)];
  const steps = Object.keys(routes).map((path) => fetching(s.url + path));
  const results = await drive(p, steps, { flags: allowing(LOOPBACK) });
  return { p, s, results: results.map((result) => (result.error ? result : result.replace(/^.*\n\n/, ''))) };
}

test('a page becomes markdown, with its code, tables and links and without its furniture', async () => {
  const { s, results } = await fetchAll({
    '/docs/a': `<!DOCTYPE html><html><head><title>Guide</title><script>track()</script></head><body>
      <nav><a href="/">Home</a></nav>
      <h2>Use<a href="#use">¶</a></h2><p>Set max_size, as <A HREF="../b?x=1">this</A> says.<p hidden>Unseen</p>
      <div class="highlight-js"><pre><span class="comment">// a &lt; b</span><br>  <code>run(\`\`\`)</code><code>go()</code></pre></div>
      <table><tr><th>Key<th colspan=2>Meaning<tr><td rowspan=2><code>a|b</code><td><p>one</p><p>two</p><td>x<tr><td>y<td>z</table>
      <footer>Imprint</footer></body></html>`,
  });
  expect(results[0].split('\n\n')).toEqual([
    '# Guide',
    '## Use',
    `Set max_size, as [this](${s.url}/b?x=1) says.`,
    '````js\n// a < b\n  run(```)\ngo()\n````',
    '| Key | Meaning |  |\n| --- | --- | --- |\n| `a\\|b` | one two | x |\n| `a\\|b` | y | z |',
  ]);
});

test('an article is picked out of a page that has no landmarks', async () => {
  const story = '<p>The tide came in, slowly at first, and then all at once, over the flats.</p>'.repeat(20);
  const { results } = await fetchAll({
    '/': `<div class="sidebar"><a href="/buy">Buy now</a></div><div>${story}</div>`,
  });
  expect(results[0]).toMatch(/^The tide[^[]*flats\.$/);
});

test('charsets come from a byte-order mark, the header or the page', async () => {
  const { results } = await fetchAll({
    '/header': typed('text/html; charset="Shift_JIS"', iconv.encode('<meta charset=utf-8>日本語', 'sjis')),
    '/meta': typed(
      'text/html',
      iconv.encode('<meta http-equiv=Content-Type content="text/html; charset=koi8-r">Привет', 'koi8-r'),
    ),
    '/bom': typed('text/html; charset=iso-8859-1', Buffer.from('\ufeff<p>naïve</p>', 'utf16le')),
    '/latin': typed('text/plain; charset=iso-8859-1', iconv.encode('“5 €”', 'windows-1252')),
    '/unknown': typed('application/json; charset=nonsense', '{"a":"<b>é</b>"}'),
  });
  expect(results).toEqual(['日本語', 'Привет', 'naïve', '“5 €”', '{"a":"<b>é</b>"}']);
});

test('compression is undone, within a bound', async () => {
  const packed = (encoding, body) => typed('text/plain', body, { 'content-encoding': encoding });
  const { results } = await fetchAll({
    '/gzip': packed('gzip', gzipSync('one')),
    '/br': packed('br', brotliCompressSync('two')),
    '/zlib': packed('deflate', deflateSync('three')),
    '/raw': packed('deflate', deflateRawSync('four')),
    '/huge': packed('gzip', gzipSync(Buffer.alloc(11 * 1024 * 1024))),
    '/damaged': packed('gzip', 'plain'),
  });
  expect(results).toEqual([
    'one',
    'two',
    'three',
    'four',
    failure('limit of 10 MB'),
    failure("gzip compression can't be read"),
  ]);
});

test('what cannot be read says why, and the session goes on', async () => {
  const { results } = await fetchAll({
    '/gone': { status: 410, body: '<p>Moved to the archive.</p>' },
    '/pdf': typed('application/pdf', '%PDF-1.7'),
    '/paper': typed('application/pdf', pdf(['One.', 'Two.'])),
    '/loop': redirect('/loop'),
    '/file': redirect('file:///notes.txt'),
    '/endless': (response) => {
      response.on('drain', () => response.write(Buffer.alloc(1 << 20))).write(Buffer.alloc(1 << 20));
    },
    '/deep': `${'<div>'.repeat(5000)}the bottom`,
    '/empty': '<div id=app></div><script>draw()</script>',
  });
  expect(results).toEqual([
    failure('status 410.\n\nMoved to the archive.'),
    failure('save_to'),
    containing('[Page 1 of 2]\nOne.\n[Page 2 of 2]\nTwo.'),
    failure('too many redirects'),
    failure('not an http or https address'),
    failure('too large'),
    'the bottom',
    containing('no text'),
  ]);
});

test('an image reaches the model as an image', async () => {
  const { p, results } = await fetchAll({ '/a': typed('application/octet-stream', PNG) });
  expect(results[0]).toContain('Image, 1x1');
  expect(p.model.requests[1].raw).toContain(PNG.toString('base64'));
});

test('a long page is read in parts that fit together, from one request', async () => {
  const text = numbered(4000, (n) => `línea ${n} 😀`);
  const [p, s] = [await project(), await site({ '/': typed('text/plain', text) })];
  const readOn = ({ result }) => fetching(s.url, { offset: Number(/offset (\d+)\.\]$/.exec(result)[1]) });
  const parts = await drive(p, [fetching(s.url), readOn, readOn], { flags: allowing(LOOPBACK) });
  expect(parts.map((part) => part.replace(/^.*\n\n|\n\[.*\]$/g, '')).join('')).toBe(text);
  expect(s.requests).toHaveLength(1);
});

test('saving is a write, which no rule about fetching allows', async () => {
  const [p, s] = [await project({ files: { 'mine.txt': 'mine' } }), await site({ '/': typed('image/png', PNG) })];
  const steps = ['a.png', 'mine.txt'].map((path) => fetching(s.url, { save_to: path }));
  expect(await drive(p, steps, { flags: allowing('WebFetch', LOOPBACK) })).toEqual([
    failure('it changes a file'),
    failure('mine.txt exists'),
  ]);
  expect([s.requests, p.exists('a.png')]).toEqual([[], false]);
});

test('in the terminal, each host of a redirect is asked about, and /undo takes the saved file away', async () => {
  const target = await site({ '/a': typed('image/png', PNG) });
  const start = await site({ '/': redirect(`http://localhost:${target.port}/a`) });
  const p = await project({ script: [fetching(start.url, { save_to: 'out/a.png' }), 'Over.'] });
  const t = await readyTerminal(p, ['--permission-mode', 'acceptEdits', ...allowing(LOOPBACK)]);
  t.say('go');
  await t.sees('localhost, a private address');
  await t.sees(ARMED);
  expect(target.requests).toEqual([]);
  t.type('y');
  await t.sees('Over.');
  expect(toolTurns(p)[0].text).toContain('Saved');
  expect(p.read('out/a.png', null)).toEqual(PNG);
  t.say('/undo');
  await until(() => !p.exists('out/a.png'));
});
