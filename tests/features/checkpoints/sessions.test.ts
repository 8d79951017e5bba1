// Several authors at once: undo takes only its own session's work, and shows what it can't place.
import { expect, test } from 'vitest';
import { project, until } from '../../support/project.ts';
import { readyTerminal } from '../../support/terminal.ts';
import { bash, beside, edit, IDENTITY, needsGit, open, read, shell, write } from './helpers.ts';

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
  const p = await project({
    files: { mine: 'old', x1: 'old', 'slow.sh': `${WAIT}; sleep 1; echo new > $(echo y1 | tr y x)` },
  });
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

test.each([
  ['quick tests', 'sh test.sh', 'README.md'],
  ['a command that makes sure of its folder', `mkdir -p src; ${WAIT}`, 'src/old.js'],
  ['a quick script', 'sh quick.sh', 'README.md'],
  ['a quick copy into its folder', `cp README.md src; ${WAIT}`, 'src/old.js'],
  ['slow tests', 'npm test', 'test/mine.js'],
  ['a script that only looks for it', 'sh slow.sh', 'notes.json'],
])('a file that the user saves during %s stays', async (_, command, mine) => {
  const files = {
    'README.md': '',
    'src/old.js': '',
    'package.json': { scripts: { test: 'sh slow.sh' } },
    'test.sh': WAIT,
    'quick.sh': `echo > out.txt; ${WAIT}`,
    'slow.sh': `# writes no notes.json\n[ -e notes.json ]; ${WAIT}; sleep 1`,
  };
  const p = await project({ files });
  const session = await open(p, { settings: { verify: { remind: false } } });
  await during(p, session, command, () => p.write(mine, 'mine'));
  expect([await session.say('/undo'), p.read(mine)]).toEqual([expect.stringContaining(`left alone: ${mine}`), 'mine']);
});

test('a person is shown even a removal that a quick script may not have made', async () => {
  const p = await project({ files: { mine: 'old', 'quick.sh': WAIT } });
  const session = await open(p);
  await during(p, session, 'sh quick.sh', () => shell(p, 'rm mine'));
  await session.session.close();
  const t = await readyTerminal(p, ['-c']);
  t.say('/undo');
  await t.sees(/someone else's work:\s+removed mine/);
  expect(p.exists('mine')).toBe(false);
});

test.each([
  ['commits', 'git checkout -qb feature', 'git commit -qam mine'],
  ['commits again', 'git commit -q --allow-empty -m agent', 'git commit -qam mine'],
  ['stages', 'git checkout -qb feature', 'git add a'],
])('when the user %s during a slow line that runs git, their work stays', async (_, agent, user) => {
  const p = await project({ files: { ...IDENTITY, a: 'old', 'slow.sh': `${WAIT}; sleep 1` } });
  shell(p, 'git init -q; git add .; git commit -qm start');
  const session = await open(p);
  await during(p, session, `${agent} && sh slow.sh`, () => shell(p, `printf mine > a; ${user}`));
  await session.say('/undo');
  expect([p.read('a'), shell(p, 'git show :a')]).toEqual(['mine', 'mine']);
});

test("while a job runs, neither the user's files nor an undo's own writes are taken for its work", async () => {
  const p = await project({ files: { a: 'A', 'serve.sh': 'sleep 600; echo > notes.txt' } });
  const { turn, say } = await open(p);
  await turn(bash('sh serve.sh', { run_in_background: true }), read('a'), edit('a', 'A', 'B'));
  await turn(edit('a', 'B', 'C'));
  expect(await say('/undo')).toBe('Took back 1 turn: turn 2\nrestored a');
  p.write('notes.txt', 'mine');
  expect(await say('/undo')).toMatch(/^Took back 1 turn: turn 1\nrestored a\nleft alone: notes.txt .*\n\/undo rest/);
  expect([p.read('a'), p.read('notes.txt')]).toEqual(['A', 'mine']);
});
