import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { KEYS, readyTerminal } from '../../support/terminal.ts';
import { shelfOf } from './support.ts';

const PLAN = [
  { ids: ['a', 'b'], reason: 'the later holds', title: 'Port', content: 'It is 9090.' },
  { ids: ['c'], reason: 'over', drop: true },
  { ids: ['d', 'invented'], title: 'Lost', content: 'x' },
  { ids: ['d'], reason: 'no result' },
];
const ALL = ['a.md', 'b.md', 'c.md', 'd.md'];

async function untidy(aside = JSON.stringify(PLAN)) {
  const p = await project({ aside });
  const shelf = await shelfOf(p);
  for (const [name, content] of Object.entries({
    a: 'Port 8080.',
    b: 'Port 9090.',
    c: 'Freeze until 2020.',
    d: 'Keep me.',
  }))
    shelf.put(name, content);
  return { p, shelf };
}

test('/dream shows its plan, applies it on approval, and can be taken back', async () => {
  const { p, shelf } = await untidy();
  const before = shelf.read('a');
  const t = await readyTerminal(p);
  t.say('/dream');
  await t.sees(/Merge a, b into "Port".*the later holds.*It is 9090.*Drop c.*Apply this plan/s);
  expect(shelf.names()).toEqual(ALL);
  t.type(KEYS.enter);
  await t.sees('3 files became 1');
  expect([shelf.names(), shelf.names('archive').length]).toEqual([['d.md', 'port.md'], 3]);
  t.say('/dream undo');
  await t.sees('Brought back 3 files');
  expect([shelf.names(), shelf.read('a')]).toEqual([ALL, before]);
});

test('with nobody to approve it changes nothing, nor when a memory has changed since it was read', async () => {
  const { p, shelf } = await untidy(() => shelf.put('c', `Edited ${p.model.asides.length}.`) ?? JSON.stringify(PLAN));
  expect((await p.run(['-p', '/dream'])).stdout).toContain('Nothing was changed');
  expect([(await p.run(['-p', '/dream --yes'])).stderr, shelf.names()]).toEqual([
    expect.stringContaining('c has changed meanwhile'),
    ALL,
  ]);
});

test.each([
  ['before it is decided', ({ folder }) => existsSync(`${folder}/archive`)],
  ['while it is applied', ({ folder }) => existsSync(`${folder}/merged-0.md`)],
])('a kill %s leaves all of a dream or none of it', async (_when, isTime) => {
  const pairs = Array.from({ length: 60 }, (_, at) => at);
  const plan = pairs.map((at) => ({ ids: [`x${at}`, `y${at}`], title: `Merged ${at}`, content: `Both ${at}` }));
  const p = await project({ aside: { text: JSON.stringify(plan), pieceLength: 10_000 } });
  const shelf = await shelfOf(p);
  for (const at of pairs) for (const name of [`x${at}`, `y${at}`]) shelf.put(name, name);
  const [before, after] = [shelf.names(), pairs.map((at) => `merged-${at}.md`).sort()];

  const { child, ended } = p.start(['-p', '/dream --yes']);
  while (!isTime(shelf) && child.exitCode === null) await new Promise(setImmediate);
  child.kill('SIGKILL');
  await ended;
  expect((await p.run(['memory', 'list'])).status).toBe(0);
  expect([before, after]).toContainEqual(shelf.names());
  await p.run(['-p', '/dream undo']);
  expect(shelf.names()).toEqual(before);
});

test.each([
  [25, 4, true],
  [23, 9, false],
  [99, 3, false],
])('after %i hours and %i earlier sessions it is suggested: %s', async (hours, sessions, isSuggested) => {
  const { p, shelf } = await untidy();
  p.write(`${shelf.folder}/.harness/reminder.json`, { version: 1, since: Date.now() - hours * 3600_000, sessions });
  p.model.add('Hello.');
  const t = await readyTerminal(p);
  t.say('hi');
  await t.sees('Hello.');
  expect(t.screen().includes('/dream can tidy')).toBe(isSuggested);
});
