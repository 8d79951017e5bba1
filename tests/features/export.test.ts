import { marked } from 'marked';
import { expect, test } from 'vitest';
import { call, project } from '../support/project.ts';
import { open } from './open.ts';

const MARKUP = '</pre></div></title><script>alert(1)</script>';

async function conversation(script, files = {}) {
  const p = await project({ script, files, aside: 'short' });
  const session = await open(p);
  await session.prompt(`look ${MARKUP}`);
  return { ...p, session };
}

test('markdown holds the words, calls and results, even those that were compacted away', async () => {
  const p = await conversation([call('Read', { file_path: 'a.md' }), 'It is long. '.repeat(200)], {
    'a.md': 'in the file',
  });
  expect((await p.session.prompt('/compact')).text).toContain('Compacted');
  const [, name] = /^Wrote (harness-\w+\.md)\.$/.exec((await p.session.prompt('/export')).text);

  expect(p.read(name)).toMatch(/## User\n\nlook.*Read a\.md \(ok\).*in the file.*## Assistant\n\nIt is long/s);
});

test('code that a reply leaves open, and fences in a result, stay inside their own passage', async () => {
  const script = [{ ...call('Read', { file_path: 'a.md' }), text: '```js\nopen(' }, 'The end.'];
  const p = await conversation(script, { 'a.md': '```\n# not a heading' });
  await p.session.prompt('/export out.md');

  const headings = marked.lexer(p.read('out.md')).filter(({ depth }) => depth === 2);
  expect(headings.map(({ text }) => text)).toEqual(['User', 'Assistant', 'Assistant']);
  expect(marked.lexer(p.read('out.md')).filter(({ type }) => type === 'code')).toHaveLength(2);
});

test('in HTML, all that was said stays text', async () => {
  const p = await conversation([call('Read', { file_path: '<b>.txt' }), MARKUP], { '<b>.txt': MARKUP });
  await p.session.prompt('/export "my page.html"');

  const page = p.read('my page.html');
  expect(page).not.toMatch(/<script|<b>/);
  expect(page.match(/&#60;script&#62;/g)).toHaveLength(5);
});

test('a folder gets a file inside it, and a file that exists is not replaced unasked', async () => {
  const p = await conversation(['ok'], { 'docs/keep.md': 'mine' });

  expect((await p.session.prompt('/export docs')).text).toMatch(/^Wrote docs\/harness-\w+\.md/);
  await expect(p.session.prompt('/export docs/keep.md')).rejects.toThrow('exists, and was left as it is');
  expect(p.read('docs/keep.md')).toBe('mine');
});
