// Several authors at once: undo takes only its own session's work, and shows what it can't place.
import { expect, test } from 'vitest';
import { project, until } from '../../support/project.ts';
import { readyTerminal } from '../../support/terminal.ts';
import { bash, beside, edit, needsGit, open, read, write } from './helpers.ts';

needsGit();

const WAIT = 'touch ~/waiting; until [ -e ~/go ]; do sleep 0.01; done';

/** Runs `meanwhile` in the middle of a command of `session`'s that has `WAIT` in it. */
async function during(p, session, command, meanwhile) {
  const turn = session.turn(bash(command));
  await until(() => p.exists('~/waiting'));
  await meanwhile();
  p.write('~/go', '');
  await turn;
}

test.each([
  ['a plain command', `${WAIT}; rm own`],
  ['a script', 'sh slow.sh'],
])("what another session does during %s is not this one's to undo, nor in its receipt", async (_, command) => {
  const p = await project({ files: { own: 'O', 'sub/b': 'one', 'slow.sh': `${WAIT}; rm own` } });
  const [a, b] = [await open(p), await beside(p, { cwd: p.path('sub') })];
  await during(p, a, command, () => b.turn(read('b'), edit('b', 'one', 'two'), write('new', 'N')));
  expect(
    p.events(p.logs().find((log) => log.includes(a.session.id))).findLast(({ receipt }) => receipt)?.receipt.files,
  ).toEqual(['own']);
  expect(await a.say('/undo')).toBe('Took back 1 turn: turn 1\nrestored own');
  expect([p.read('sub/b'), p.read('sub/new')]).toEqual(['two', 'N']);
  expect(await b.say('/undo')).toBe('Took back 1 turn: turn 1\nremoved new\nrestored b');
});

test("a file that both changed goes back only as far as the other's change", async () => {
  const p = await project({ files: { a: 'one\n' } });
  const [a, b] = [await open(p), await beside(p)];
  await during(p, a, `${WAIT}; echo last >> a`, () => b.turn(read('a'), edit('a', 'one', 'two')));
  await a.say('/undo');
  expect(p.read('a')).toBe('two\n');
});

test('of ten sessions that work at once, each takes back its own three files', async () => {
  const p = await project();
  const sessions = await Promise.all(Array.from({ length: 10 }, () => beside(p)));
  const names = (n) => ['a', 'b', 'c'].map((letter) => `${letter}${n}`);
  const script = (n) => `touch ~/at${n}; until [ $(ls ~ | wc -l) -ge 10 ]; do sleep 0.01; done; touch a${n} b${n}`;
  await Promise.all(sessions.map(({ turn }, n) => turn(bash(`${script(n)}; node -e "fs.writeFileSync('c${n}', '')"`))));
  for (const [n, { say }] of sessions.entries()) {
    expect((await say('/undo')).match(/(?<=^removed ).*/gm)).toEqual(names(n));
    expect(sessions.flatMap((_, other) => names(other)).filter(p.exists)).toHaveLength(27 - 3 * n);
  }
});

/** The user saves a file while a script is changing another, for too long to tell them apart. */
async function inDoubt() {
  const p = await project({ files: { mine: 'old', x1: 'old', 'slow.sh': `${WAIT}; sleep 1; echo new > x$((0 + 1))` } });
  const session = await open(p);
  await during(p, session, 'touch sure; sh slow.sh', () => p.write('mine', 'saved'));
  return { p, ...session };
}

test("with nobody to ask, what may be the user's is named and left, until /undo rest", async () => {
  const { p, say } = await inDoubt();
  expect(await say('/undo')).toMatch(
    /\nremoved sure\nleft alone: mine \(.*someone else's work\)\nleft alone: x1 .*\n\/undo rest/,
  );
  expect([p.read('mine'), p.read('x1')]).toEqual(['saved', 'new\n']);
  expect(await say('/undo rest')).toBe('Took back the rest.\nrestored mine\nrestored x1');
  await say('/redo');
  expect([p.read('mine'), p.exists('sure')]).toEqual(['saved', false]);
});

test('a person is shown it first, and can pick', async () => {
  const { p, session } = await inDoubt();
  await session.close();
  const t = await readyTerminal(p, ['-c']);
  t.say('/undo');
  await t.sees(/someone else's work:\s+changed mine\s+changed x1.*Take those back too/s);
  expect(p.exists('sure')).toBe(true);
  t.say('each');
  for (const [name, answer] of [
    ['mine', 'No'],
    ['x1', 'Yes'],
  ]) {
    await t.sees(`Take back ${name}?`);
    t.say(answer);
  }
  await t.sees('Took back 1 turn');
  expect([p.exists('sure'), p.read('mine'), p.read('x1')]).toEqual([false, 'saved', 'old']);
});
