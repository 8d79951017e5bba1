// What is out of reach is said so, and costs nothing else.
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { need } from '../../support/programs.ts';
import { project } from '../../support/project.ts';
import { bash, begin, needsGit, open, read, shell, treeOf, write } from './helpers.ts';

needsGit();

const MB = 1024 * 1024;

test('folders come back with their modes, empty ones too, and a renamed one leaves nothing behind', async () => {
  const { p, turn, say } = await begin({ 'private/key': 'K', 'old/deep/a': 'A' });
  shell(p, 'chmod 700 private; mkdir empty');
  const tree = treeOf(p.cwd);
  await turn(bash('rm -r private empty; mv old new; mkdir -p made/inner; chmod 555 made'));
  await say('/undo');
  expect(treeOf(p.cwd)).toEqual(tree);
});

test('added folders are covered, and paths outside them are listed', async () => {
  const p = await project({ files: { '../added/a': 'A' } });
  const { turn, say } = await open(p, { settings: { permissions: { additionalDirectories: [p.path('../added')] } } });
  await turn(bash('rm ../added/a'), write('../outside', 'O'), bash('echo R > ../redirected'));
  expect((await say('/undo')).split('\n').slice(1)).toEqual([
    `restored ${p.path('../added/a')}`,
    `not covered: ${p.path('../outside')} (outside the project)`,
    `not covered: ${p.path('../redirected')} (outside the project)`,
  ]);
  expect(p.read('../outside')).toBe('O');
});

test('a file over the cap is listed when it changes, and is never removed', async () => {
  const big = 'x'.repeat(MB + 1);
  const { p, turn, say } = await begin({ big, idle: big, a: 'A' }, { settings: { checkpoints: { maxFileMB: 1 } } });
  await turn(bash('mv big moved; rm a'));
  expect(await say('/undo')).toMatch(/\nrestored a\nnot covered: moved \(over 1.*\nnot covered: big \(over 1.*$/);
  expect(p.exists('moved')).toBe(true);
});

const places = {
  'the project is the home folder': (p) => ({ env: { ...p.cleanEnv, HOME: p.cwd } }),
  "the project's files take over 256 KB"(p) {
    for (const name of ['x', 'y']) p.write(name, name.repeat(MB / 5));
    return { settings: { checkpoints: { maxStoreMB: 1 } } };
  },
  'git is not installed'(p, context) {
    p.write('~/bin/.keep', '');
    for (const name of ['bash', 'touch']) symlinkSync(need(name, context), p.path(`~/bin/${name}`));
    return { env: { ...p.cleanEnv, PATH: p.path('~/bin') } };
  },
};

test.for(Object.keys(places))('when %s, one notice says so and edits are still covered', async (why, context) => {
  const p = await project({ files: { a: 'A' } });
  const { turn, say, warnings } = await open(p, places[why](p, context));
  await turn(bash('touch b'), read('a'), write('a', 'new'), bash('touch c'));
  expect(warnings).toEqual([expect.stringContaining(`but not what commands do: ${why}`)]);
  expect(await say('/undo')).toContain(`restored a\nnot covered: touch b (${why}`);
  expect([p.read('a'), p.exists('b')]).toEqual(['A', true]);
});

test('a state folder inside the project is neither copied nor rolled back', async () => {
  const p = await project();
  const { turn, say } = await open(p, { env: { ...p.cleanEnv, HARNESS_HOME: p.path('state') } });
  await turn(bash('touch a'));
  expect(p.exists('state/checkpoints')).toBe(true);
  expect(await say('/undo')).toBe('Took back 1 turn: turn 1\nremoved a');
});
