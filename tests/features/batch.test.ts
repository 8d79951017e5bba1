import { expect, test } from 'vitest';
import { BYPASS, call, until } from '../support/project.ts';
import { KEYS, readyTerminal } from '../support/terminal.ts';
import { ACCEPT, bash, cast, committed, HANG, write } from './agents/support.ts';
import { needsGit } from './checkpoints/helpers.ts';
import { textIn } from './open.ts';

needsGit();

const PROMPT = 'ITEM<{item}>';
const itemOf = (request) => /ITEM<(.*)>/.exec(textIn(request))[1];
const numbers = (count) => Array.from({ length: count }, (_, at) => String(at + 1));
/** An agent that makes one call for its item, unless its history shows that it has, and reports. */
const doing = (act) => (request) =>
  request.turns.some(({ role }) => role === 'tool') ? `did ${itemOf(request)}` : act(itemOf(request));
const batch = (p, ...args) => p.run(['batch', PROMPT, ...args]);

test('the model runs a batch and gets one report, in which a failure sinks nothing else', async () => {
  const answers = {
    a: 'fine',
    b: { status: 400, body: { error: { message: 'BROKEN' } } },
    c: 'FAILED: no such file',
    '$& {item}': 'odd',
  };
  const p = await cast({
    TOP: [call('Batch', { prompt: PROMPT, items: Object.keys(answers) }), 'Over.'],
    ITEM: (request) => answers[itemOf(request)],
  });
  await p.run(['-p', 'TOP']);
  expect(p.resultsOf('TOP')[0]).toMatch(
    /^batch-1: 2 of 4 done, 2 failed.*- b: .*BROKEN.*- c: .*no such file.*- a: fine\n- \$& \{item\}: odd\n.*"resume": "batch-1"/s,
  );
});

test('a batch killed halfway resumes, and completes each item once', async () => {
  let isFirstRun = true;
  const work = doing((item) => bash(`echo ${item} >> done`));
  // Four are left hanging: two before their work, and two after it.
  const hangs = (request) =>
    isFirstRun && Number(itemOf(request)) > 20 && (itemOf(request) % 2 || request.result !== undefined);
  let hanging = 0;
  const p = await cast({ ITEM: (request) => (hangs(request) && ++hanging ? HANG : work(request)) });
  const { child, ended } = p.start(['batch', PROMPT, ...numbers(40), '--jobs', '4', BYPASS]);
  await until(() => hanging === 4);
  child.kill('SIGKILL');
  await ended;

  isFirstRun = false;
  const before = p.model.requests.length;
  const { status, stdout } = await p.run(['batch', 'resume', BYPASS]);
  expect([status, stdout.split('\n', 1)[0]]).toEqual([0, 'batch-1: 40 of 40 done.']);
  expect(
    p
      .read('done')
      .trim()
      .split('\n')
      .sort((a, b) => a - b),
  ).toEqual(numbers(40));
  expect(Math.min(...p.model.requests.slice(before).map(itemOf))).toBe(21);
});

test('a failed item makes the status 1, and a resume tries only that one', async () => {
  const p = await cast({ 'ITEM<a': ['fine'], 'ITEM<b': ['FAILED', 'fine now'] });
  const { status, stderr } = await batch(p, 'a', 'b');
  const [, id] = /batch resume -r (\w+)/.exec(stderr);
  expect([status, (await p.run(['batch', 'resume', '-r', id])).status, p.model.requests.length]).toEqual([1, 0, 3]);
});

test('a 429 halves the pool', async () => {
  let [open, tries, most] = [0, 0, 0];
  const throttled = { status: 429, headers: { 'retry-after': '1' }, body: { error: { message: 'slow down' } } };
  const p = await cast({
    async ITEM(request) {
      if (itemOf(request) === '8' && ++tries === 1) return throttled;
      if (Number(itemOf(request)) <= 8) return until(() => tries === 2).then(() => 'fine');
      most = Math.max(most, ++open);
      await new Promise((go) => setTimeout(go, 100));
      open -= 1;
      return 'fine';
    },
  });
  expect((await batch(p, ...numbers(16))).status).toBe(0);
  expect(most).toBeLessThan(7);
});

test('a provider that fails everything stops the batch, and so does the budget', async () => {
  const broken = await cast({ ITEM: () => ({ status: 401, body: { error: { message: 'bad key' } } }) });
  const { stderr } = await batch(broken, ...numbers(100), '--jobs', '1');
  expect([stderr, broken.model.requests.length]).toEqual([expect.stringContaining('10 failures in a row'), 10]);

  const p = await cast({ ITEM: () => 'fine' });
  const { status, stdout } = await batch(p, ...numbers(9), '--jobs', '1', '--max-turns', '3');
  expect([status, stdout]).toEqual([3, expect.stringContaining('3 of 9 done, 6 not run')]);
});

test('in worktrees, changes that agree are applied, and one that conflicts is reported and kept', async () => {
  const commands = { a: 'echo A > shared', b: 'echo B > shared', c: 'echo C > own' };
  const work = doing((item) => bash(commands[item]));
  const allStarted = (request) =>
    until(() => new Set(p.model.requests.map(itemOf)).size === 3).then(() => work(request));
  const p = await cast({ ITEM: allStarted }, { files: { shared: 'old\n' } });
  committed(p);
  const { status, stdout } = await batch(p, 'a', 'b', 'c', '--worktree', ...ACCEPT);
  const [, patch] = /not applied:\n- .*conflict.*kept in (\S+)/.exec(stdout);
  expect([status, p.read('own')]).toEqual([1, 'C\n']);
  expect([p.read('shared')[0], /^\+([AB])$/m.exec(p.read(patch))[1]].sort()).toEqual(['A', 'B']);
});

test('without worktrees, a file that two items change is reported', async () => {
  const edit = (item) => [
    call('Read', { file_path: 'f' }),
    call('Edit', { file_path: 'f', old_string: item, new_string: '!' }),
  ];
  const p = await cast({ ITEM: doing(edit) }, { files: { f: 'a b' } });
  const { stdout } = await batch(p, 'a', 'b', '--jobs', '1', ...ACCEPT);
  expect([stdout, p.read('f')]).toEqual([expect.stringContaining('- f: a, b'), '! !']);
});

test('a batch gets no permission that the session lacks, and says what was refused', async () => {
  const p = await cast({ ITEM: doing(write) });
  expect([(await batch(p, 'a')).stdout, p.exists('a')]).toEqual([
    expect.stringContaining('1 item had calls refused'),
    false,
  ]);
  expect((await batch(p, 'a', '--disallowedTools', 'Agent')).stderr).toContain('the rule Agent denies it');
});

test.each([
  ['list.txt', '\ufeffé 1\r\n\r\n b \r\nb\r\n'],
  ['list.txt', Buffer.from('\ufeffé 1\r\nb', 'utf16le')],
  ['list.json', '\ufeff["é 1", // first\n "b",]'],
  ['pasted.txt', '```\né 1\nb\n```\n'],
  ['found.txt', 'é 1\0b\0'],
  ['list.txt', '[\n  "é 1",\n  "b",\n]'],
])('items come from %s as people save it', async (name, content) => {
  const p = await cast({ ITEM: () => 'fine' }, { files: { [name]: content } });
  await batch(p, '--items', name);
  expect(p.model.requests.map(itemOf).sort()).toEqual(['b', 'é 1']);
});

test('a glob leaves out what is ignored or denied', async () => {
  const p = await cast(
    { ITEM: () => 'fine' },
    { files: { 'x/a.md': '', 'b.md': '', 'c.md': '', '.gitignore': 'b.md' } },
  );
  await batch(p, '--glob', '*.md', '--disallowedTools', 'Read(c.md)');
  expect(p.model.requests.map(itemOf)).toEqual(['x/a.md']);
});

test('a glob may name a folder that has parentheses in its name', async () => {
  const p = await cast({ ITEM: () => 'fine' }, { files: { 'app/(shop)/a.md': '', 'app/shop/b.md': '' } });
  await batch(p, '--glob', 'app/(shop)/*.md');
  expect(p.model.requests.map(itemOf)).toEqual(['app/(shop)/a.md']);
});

test('the prompt may be in curly quotes, and a glob may have the full path', async () => {
  const p = await cast({ ITEM: () => 'fine' }, { files: { 'x/a.md': '' } });
  await p.run(['-p', `/batch “${PROMPT} isn't short” --glob "${p.cwd}/x/*.md"`]);
  expect(p.model.requests.map(itemOf)).toEqual(['x/a.md']);
});

test.each([
  [['no placeholder', 'a'], 'must have {item}'],
  [[PROMPT], 'There are no items'],
  [[PROMPT, '--items', 'nowhere'], 'nowhere does not exist'],
  [[PROMPT, '--glob', '*.a', '--glob', '*.b'], 'Give --glob once'],
  [[PROMPT, 'a', '--jobs', '0'], '--jobs must be'],
  [[PROMPT, 'a', '--job', '2'], "Unknown option '--job'"],
  [[PROMPT, 'a', '--agent', 'codr'], 'Did you mean coder?'],
  [['resume'], 'no session to continue'],
])('batch %j is a usage error', async (args, complaint) => {
  const p = await cast({});
  expect(await p.run(['batch', ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(complaint) });
});

test('/wp toggles a mode that has a badge and urges the tool', async () => {
  const p = await cast({ TOP: ['One.', 'Two.'] });
  const t = await readyTerminal(p);
  t.say('/wp');
  await t.sees(/· batch ·/);
  t.say('TOP');
  await t.sees(/One.*took/s);
  t.say('/wolfpack off');
  await t.loses(/· batch ·/);
  t.say('again');
  await t.sees('Two.');
  expect(p.asked.TOP.map(({ said }) => /Batch mode is \w+/.exec(said)[0])).toEqual([
    'Batch mode is on',
    'Batch mode is off',
  ]);
});

test('in the terminal a batch has a progress bar, Esc stops it, and /undo takes it back, so that a resume does it again', async () => {
  const work = doing(write);
  const p = await cast({ ITEM: (request) => (itemOf(request) === 'b' ? HANG : work(request)) });
  const t = await readyTerminal(p, ACCEPT);
  t.say(`/batch "${PROMPT}" a b`);
  await t.sees('██████░░░░░░ 1/2');
  t.type(KEYS.escape);
  await t.sees(/1 of 2 done, 1 not run.*batch resume/s);
  expect(p.exists('a')).toBe(true);
  t.say('/undo');
  await until(() => !p.exists('a'));
  t.say('/batch resume');
  await until(() => p.model.requests.filter((request) => itemOf(request) === 'a').length === 3);
});

test('a resumed session tells the user of a batch that a crash cut short', async () => {
  const p = await cast({ ITEM: (request) => (itemOf(request) === 'b' ? HANG : 'fine') });
  const { child, ended } = p.start(['batch', PROMPT, 'a', 'b', '--jobs', '1']);
  await until(() => p.model.requests.length === 2);
  child.kill('SIGKILL');
  await ended;
  await (await readyTerminal(p, ['-c'])).sees('batch-1 stopped after 1 of 2 items.');
});
