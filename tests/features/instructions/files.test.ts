import { rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { open, textIn } from '../open.ts';

/** The words in capitals, such as RULE_A, that the first request holds. */
async function told(files, prepare = (_p) => ({})) {
  const p = await project({ files, script: ['ok'] });
  await (await open(p, { readSettingsFiles: true, ...prepare(p) })).prompt('hi');
  return textIn(p.model.requests[0]).match(/(?<=RULE_)\w+/g) ?? [];
}

test("files come in order: the user's, then from the root down, then added folders", async () => {
  const names = [
    '~/.harness-code/AGENTS.md',
    '~/.claude/CLAUDE.md',
    '~/.claude/rules/mine.md',
    '../AGENTS.md',
    'AGENTS.md',
    'CLAUDE.md',
    '.claude/CLAUDE.md',
    'CLAUDE.local.md',
    '.claude/rules/a.md',
    '.claude/rules/deep/b.md',
    '../added/AGENTS.md',
  ];
  const files = Object.fromEntries(names.map((name, at) => [name, `RULE_${at}`]));
  const added = (p) => ({ settings: { permissions: { additionalDirectories: [p.path('../added')] } } });

  expect(await told(files, added)).toEqual(Object.keys(names));
});

test('a link to, a copy of and an import of a file are told once', async () => {
  const files = { 'AGENTS.md': 'RULE_A', 'CLAUDE.local.md': 'RULE_A\n', '.claude/CLAUDE.md': '@../AGENTS.md' };
  const link = (p) => symlinkSync('AGENTS.md', p.path('CLAUDE.md'));

  expect(await told(files, link)).toEqual(['A']);
});

test("the library leaves the user's own files alone unless asked", async () => {
  const files = { '~/.claude/CLAUDE.md': 'RULE_MINE', 'AGENTS.md': 'RULE_A' };

  expect(await told(files, () => ({ readSettingsFiles: false }))).toEqual(['A']);
});

test('CLAUDE_CODE_DISABLE_CLAUDE_MDS switches them off', async () => {
  const off = (p) => ({ env: { ...p.cleanEnv, CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1' } });

  expect(await told({ 'AGENTS.md': 'RULE_A' }, off)).toEqual([]);
});

test('imports start from the importer, go four hops, and survive a cycle', async () => {
  const chain = [1, 2, 3, 4, 5].map((hop) => [`docs/${hop}.md`, `RULE_${hop} @${hop + 1}.md @../AGENTS.md`]);

  expect(await told({ 'AGENTS.md': 'RULE_0 @docs/1.md', ...Object.fromEntries(chain) })).toEqual([...'01234']);
});

test('an import may end a sentence or hold a space, and is none in code, a comment or an address', async () => {
  const text =
    'See @a.md. 请看 @b.md。然后 @c\\ d.md\n`@no.md` me@no.md\n```\n@no.md\n```\n<!-- RULE_HIDDEN\n@no.md -->\n';
  const files = { 'AGENTS.md': text, 'a.md': 'RULE_A', 'b.md': 'RULE_B', 'c d.md': 'RULE_C', 'no.md': 'RULE_NO' };

  expect(await told(files)).toEqual(['A', 'B', 'C']);
});

test('an import of a file that a deny rule covers is left out', async () => {
  const deny = () => ({ settings: { permissions: { deny: ['Read(./private.md)'] } } });

  expect(await told({ 'AGENTS.md': 'RULE_A @private.md', 'private.md': 'RULE_NO' }, deny)).toEqual(['A']);
});

test('a file saved on Windows, as UTF-16 or with a mark and CRLF, reads the same', async () => {
  const files = {
    'AGENTS.md': Buffer.from('\ufeffRULE_A\r\n@b.md\r\n', 'utf16le'),
    'b.md': 'RULE_B',
    '.claude/rules/later.md': '\ufeff---\r\npaths: src/**\r\n---\r\nRULE_LATER',
  };

  expect(await told(files)).toEqual(['A', 'B']);
});

test('a file that is too large is warned of once, and left out', async () => {
  const p = await project({ files: { 'AGENTS.md': 'RULE '.repeat(60_000) }, script: ['ok', 'ok'] });
  const session = await open(p);
  await session.prompt('one');
  await session.prompt('two');

  expect(session.warnings).toEqual([expect.stringMatching(/AGENTS\.md are left out: it is over 256 KB/)]);
  expect(textIn(p.model.requests[1])).not.toContain('RULE');
});

test('a file that is changed, removed or put back is told of by appending, and one that is not is not', async () => {
  const p = await project({ files: { 'AGENTS.md': 'FIRST' }, script: Array(5).fill('ok') });
  const session = await open(p);
  const next = async () => (await session.prompt('go')) && p.model.requests.at(-1).said;
  await next();

  expect(await next()).toBe('go');
  p.write('AGENTS.md', 'SECOND');
  expect(await next()).toContain('SECOND');
  rmSync(p.path('AGENTS.md'));
  expect(await next()).toMatch(/AGENTS\.md">These instructions no longer apply/);
  p.write('AGENTS.md', 'SECOND');
  expect(await next()).toContain('SECOND');
  expect(p.model.requests[4].turns[0]).toEqual(p.model.requests[0].turns[0]);
});

test.each([
  [{}, 'write AGENTS.md'],
  [{ 'CLAUDE.md': 'x' }, 'update CLAUDE.md'],
])('/init in a project with %j asks to %s', async (files, task) => {
  const p = await project({ files, script: ['ok'] });
  await (await open(p)).prompt('/init in French');

  expect(p.model.requests[0].said).toMatch(new RegExp(`then ${task}.*in French$`, 's'));
});

test('an import works with markdown around it, and the longest name that exists is the one meant', async () => {
  const imports = [
    ...'**@F** *@F* _@F_. __@F__ [@F](https://example.com) @F#naming (@F) >@F <b>@F</b> |@F| **@F**:'.split(' '),
    '**see @F.**',
  ];
  const others = ['~~@F~~', '\\@F', 'me_@F', '``a ` @F ``', 'text <!-- @F -->'];
  const names = [...imports, ...others].map((_form, at) => `${at}_.md`);
  const lines = [...imports, ...others].map((form, at) => form.replace('F', names[at]));
  const files = {
    ...Object.fromEntries(names.map((name, at) => [name, `RULE_${at}`])),
    'CLAUDE.md': [...lines, '**@app/[id]/a.md**/**@c#.md**'].join('\n\n'),
    'app/[id]/a.md': 'RULE_BRACKETS',
    'c#.md': 'RULE_SHARP',
    c: 'RULE_SHORTER',
  };

  expect(await told(files)).toEqual([...Object.keys(imports), 'BRACKETS', 'SHARP']);
});

test('AGENTS.override.md takes the place of the AGENTS.md beside it, even when it is empty', async () => {
  const files = {
    '~/.harness-code/AGENTS.md': 'RULE_NO1',
    '~/.harness-code/AGENTS.override.md': 'RULE_MINE',
    'AGENTS.md': 'RULE_NO2',
    'AGENTS.override.md': 'RULE_TOP',
    'CLAUDE.md': 'RULE_CLAUDE',
    'a/AGENTS.md': 'RULE_NO3',
    'a/AGENTS.override.md': '',
    'a/b/AGENTS.md': 'RULE_B',
  };

  expect(await told(files, (p) => ({ cwd: p.path('a/b') }))).toEqual(['MINE', 'TOP', 'CLAUDE', 'B']);
});
