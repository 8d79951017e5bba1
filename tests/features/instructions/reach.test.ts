import { expect, test } from 'vitest';
import { call, project } from '../../support/project.ts';
import { open, textIn } from '../open.ts';

const read = (file_path) => call('Read', { file_path });
const rulesIn = (request) => textIn(request).match(/(?<=RULE_)\w+/g) ?? [];

test("a subfolder's file is told once, when work first reaches it, and a dependency's never", async () => {
  const p = await project({
    files: {
      'a/AGENTS.md': 'RULE_A',
      'a/b/CLAUDE.md': 'RULE_B',
      'a/b/x': 'x',
      'node_modules/m/AGENTS.md': 'RULE_M',
      'node_modules/m/x': 'x',
    },
    script: [read('node_modules/m/x'), read('a/b/x'), read('a/b/x'), 'ok'],
  });
  await (await open(p)).prompt('go');

  expect(p.model.requests.map(rulesIn)).toEqual([[], [], ['A', 'B'], ['A', 'B']]);
});

test('subfolders that one reply reaches side by side all still apply after a resume', async () => {
  const p = await project({
    files: { 'a/AGENTS.md': 'RULE_A', 'a/x': 'x', 'b/AGENTS.md': 'RULE_B', 'b/x': 'x' },
    script: [[read('a/x'), read('b/x')], 'ok', 'ok'],
  });
  await p.run(['-p', 'go']);
  p.write('a/AGENTS.md', 'RULE_A2');
  p.write('b/AGENTS.md', 'RULE_B2');
  await p.run(['-c', '-p', 'more']);

  expect(rulesIn(p.model.requests[2]).sort()).toEqual(['A', 'A2', 'B', 'B2']);
  expect(textIn(p.model.requests[2])).not.toContain('no longer apply');
});

test.each([
  '---\npaths:\n  - "src/**/*.ts"\n---',
  '---\npaths: ["lib/**", "src/**/*.{ts,tsx}"]\n---',
  '---\npaths: **/*.ts, lib/**\n---',
  '---\npaths:\n  # sources\n  - **/*.ts # all of them\n\n  - lib/**\n---',
  '---\npaths: *.ts\n---',
  '---\npaths: ./src/\n---',
  '---\npaths: ["src/**", "!*.md"]\n---',
  '\n---\npaths: src\n---',
])('a rule headed %j waits for a file that fits', async (head) => {
  const p = await project({
    files: { '.claude/rules/ts.md': `${head}\nRULE_TS`, 'notes.md': 'x', 'src/deep/a.ts': 'x' },
    script: [read('notes.md'), read('src/deep/a.ts'), 'ok'],
  });
  await (await open(p)).prompt('go');

  expect(p.model.requests.map(rulesIn)).toEqual([[], [], ['TS']]);
  expect(textIn(p.model.requests[2])).not.toContain('paths:');
});

test('a rule may name a folder that has parentheses in its name', async () => {
  const p = await project({
    files: { '.claude/rules/shop.md': '---\npaths: app/(shop)/**\n---\nRULE_SHOP', 'app/(shop)/page.tsx': 'x' },
    script: [read('app/(shop)/page.tsx'), 'ok'],
  });
  await (await open(p)).prompt('go');

  expect(p.model.requests.map(rulesIn)).toEqual([[], ['SHOP']]);
});

test('what a waiting rule imports waits with it, unless another file imports it too', async () => {
  const p = await project({
    files: {
      '.claude/rules/a.md': '---\npaths: src/**\n---\n@../../both.md @../../only.md',
      '.claude/rules/b.md': '@../../both.md',
      'both.md': 'RULE_BOTH',
      'only.md': 'RULE_ONLY',
      'src/x': 'x',
    },
    script: [read('src/x'), 'ok'],
  });
  await (await open(p)).prompt('go');

  expect(p.model.requests.map(rulesIn)).toEqual([['BOTH'], ['BOTH', 'ONLY']]);
});
