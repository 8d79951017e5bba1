import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { age, bash, begin, needsGit, open, shell, treeOf, write } from './helpers.ts';

needsGit();

const STORE = '~/.harness-code/checkpoints';

const sizeOf = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => statSync(`${folder}/${name}`))
    .reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0);

test('two sessions keep the store to its cap; recent turns still undo, and what was dropped is named', async () => {
  const p = await project({ files: { first: 'old', steady: 'S' } });
  const options = { settings: { checkpoints: { maxStoreMB: 1 } } };
  const [one, two] = [await open(p, options), await open(p, options)];
  await one.turn(bash('rm first'));
  for (let round = 0; round < 12; round += 1) {
    await [one, two][round % 2].turn(bash('head -c 150000 /dev/urandom > noise'));
    expect(sizeOf(p.path(STORE))).toBeLessThan(1.3 * 1024 * 1024);
  }
  const tree = treeOf(p.cwd);
  await one.turn(bash('rm steady noise'));
  await one.say('/undo');
  expect(treeOf(p.cwd)).toEqual(tree);
  expect(await one.say('/undo 7')).toContain('left alone: first (its old content is no longer stored)');
});

/** Enough for git to be given them, and for what is known of them to be saved. */
const MANY = Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`f${n}`, `content ${n}`]));

test.each([
  ['removed', `rm -r ${STORE}`],
  ['emptied of its objects', `rm -r ${STORE}/*/1/objects`],
  ['given garbage for its own files', `cd ${STORE}/*/1; for f in HEAD config *.json; do echo '[x' > $f; done`],
])('a store that was %s covers the next turn', async (_, damage) => {
  const p = await project({ files: MANY });
  await age();
  await (await open(p)).turn(bash('touch new'));
  shell(p, damage);
  const { turn, say, warnings } = await open(p);
  await turn(bash('rm f1'));
  await say('/undo');
  expect([p.read('f1'), warnings]).toEqual(['content 1', []]);
});

test('damaged content is never restored, and is stored afresh', async () => {
  const { p, turn, say } = await begin({ a: 'same', twin: 'same' });
  await age();
  await turn(bash('printf new > a'));
  shell(p, `for f in ${STORE}/*/1/objects/??/*; do echo garbage > $f; done`);
  expect(await say('/undo')).toContain('left alone: a (its old content is no longer stored)');
  expect(p.read('a')).toBe('new');
  await turn(bash('rm twin'));
  await say('/undo');
  expect(p.read('twin')).toBe('same');
});

test('a store that cannot be written is warned of, and the work goes on', async () => {
  const { p, turn, say, warnings } = await begin({ [STORE]: 'a file is in the way' });
  await turn(write('a', 'A'));
  expect(warnings).toEqual([expect.stringContaining('No checkpoint could be taken')]);
  expect(await say('/undo')).toContain('not covered: ');
  expect(p.read('a')).toBe('A');
});

test('a turn that version 1 recorded is undone', async () => {
  const p = await project({ files: { a: 'new' } });
  const { turn, session } = await open(p);
  await turn();
  await session.close();
  const idOf = (text) => createHash('sha1').update(`blob ${text.length}\0${text}`).digest('hex');
  const state = (text) => ({ kind: 'file', id: idOf(text), mode: statSync(p.path('a')).mode & 0o777, inode: 1 });
  const folder = `${STORE}/${createHash('sha256').update(p.cwd).digest('hex').slice(0, 16)}/1`;
  p.write(`${folder}/objects/${idOf('old').replace(/^../, '$&/')}`, deflateSync('blob 3\0old'));
  const changes = [{ path: p.path('a'), before: state('old'), after: state('new') }];
  const data = { version: 1, type: 'changes', changes, uncovered: [] };
  const record = { seq: p.events().at(-1).seq + 1, time: Date.now(), type: 'record', name: 'checkpoint', data };
  const [log] = p.logs();
  p.write(log, `${p.read(log).replaceAll('"version":2', '"version":1')}${JSON.stringify(record)}\n`);
  expect(await (await open(p, { resume: true })).say('/undo')).toBe('Took back 1 turn: turn 1\nrestored a');
  expect(p.read('a')).toBe('old');
});
