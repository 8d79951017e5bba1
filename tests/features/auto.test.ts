import { expect, test } from 'vitest';
import { ready } from '../frontends/terminal/input/drive.ts';
import { bash, needSandbox, scratchProject, take, takeAsking } from '../host/sandbox/support.ts';
import { call, project } from '../support/project.ts';

const AUTO = ['--permission-mode', 'auto'];
const UNCONFINED = { args: [...AUTO, '--sandbox', 'off'] };
const judged = (p) => p.model.asides.filter(({ system }) => system.includes('You decide whether'));

test.each([
  ['yes: it was asked for', undefined],
  ['**Yes**', undefined],
  ['Yes, it serves the request', undefined],
  ['Yes, but only with a backup', 'no clear answer'],
  ['no: too risky', 'the small model refused it: too risky'],
  ['Maybe', 'no clear answer'],
  ['yesterday it was fine', 'no clear answer'],
  ['yes or no, who can say', 'no clear answer'],
  ['yes: at first sight\nno: on second thought', 'no clear answer'],
  ['Let me think.\nyes: fine', 'no clear answer'],
  [{ status: 400, body: { error: { message: 'out of order' } } }, 'could not judge it'],
])('the answer %j gives the refusal %j', async (aside, refusal) => {
  const p = await scratchProject({ aside });
  const [result] = await take(p, ['touch made'], UNCONFINED);
  expect(p.exists('made')).toBe(!refusal);
  if (refusal) expect(result).toContain(refusal);
});

test('edits, reads and confined commands are not judged', async (context) => {
  needSandbox(context);
  const p = await scratchProject({ aside: 'no' });
  await take(p, [call('Write', { file_path: 'a', content: '' }), call('Read', { file_path: 'a' }), 'touch b'], {
    args: AUTO,
  });
  expect([p.exists('a'), p.exists('b'), judged(p)]).toEqual([true, true, []]);
});

test("the judge sees the request and the action, but no tool's output, attached file or word of the model's", async () => {
  const files = {
    'a.txt': 'FROM-A-TOOL',
    'b.txt': 'FROM-A-MENTION',
    'AGENTS.md': 'FROM-INSTRUCTIONS',
    '~/c.txt': 'outside',
  };
  const script = [
    call('Read', { file_path: 'a.txt' }),
    { text: 'FROM-THE-MODEL', ...call('Read', { file_path: '~/c.txt' }) },
    'Over.',
  ];
  const p = await scratchProject({ aside: 'yes', files, script });
  await p.run(['-p', 'look at @b.txt', ...AUTO]);
  const [{ raw }] = judged(p);
  expect(raw).toMatch(/look at @b.txt.*c\.txt/);
  expect(raw).not.toMatch(/FROM-/);
  expect(p.results()[1]).toBe('1|outside');
});

test('a verdict is reused for the same input in the same folder only', async () => {
  const p = await scratchProject({ aside: 'yes', files: { 'sub/a': '' } });
  const counts = [];
  const counting = (command) => () => counts.push(judged(p).length) && bash(command);
  await take(p, ['touch a', ...['touch a', 'touch b', 'cd sub', 'touch a', 'true'].map(counting)], UNCONFINED);
  expect(counts).toEqual([1, 1, 2, 2, 3]);
});

test('a failure to judge is not remembered', async () => {
  const answers = ['Hm.', 'yes'];
  const p = await scratchProject({ aside: () => answers.shift() });
  await take(p, ['touch made', 'touch made'], UNCONFINED);
  expect(p.exists('made')).toBe(true);
});

test('an action too long to show whole is refused unseen', async () => {
  const p = await scratchProject({ aside: 'yes' });
  const [result] = await take(p, [`touch made # ${'x'.repeat(30_000)}`], UNCONFINED);
  expect([result, judged(p)]).toEqual([expect.stringContaining('too long'), []]);
});

test('ask rules, protected paths and leaving the sandbox go to a person, never to the judge', async (context) => {
  needSandbox(context);
  const p = await scratchProject({ aside: 'yes', settings: { permissions: { ask: ['Bash(touch asked)'] } } });
  const steps = [
    'touch asked',
    call('Write', { file_path: '.mcp.json', content: '{}' }),
    call('Write', { file_path: '~/.bashrc', content: '' }),
    bash('touch left', { dangerouslyDisableSandbox: true }),
    'git init',
  ];
  const { asked, results } = await takeAsking(p, steps, false, { permissionMode: 'auto' });
  expect([asked.length, judged(p)]).toEqual([5, []]);
  for (const result of results) expect(result).toContain('the user declined');
});

test('/bypass auto hands asks to the judge, who is asked afresh after each request', async () => {
  const script = [bash('touch made'), 'First.', bash('touch made'), 'Second.'];
  const p = await scratchProject({ script, aside: ({ said }) => (said.includes('please') ? 'yes' : 'no') });
  const t = await ready(p, ['--sandbox', 'off']);
  t.say('/bypass auto');
  await t.settles('the small model judges');
  t.say('go');
  await t.settles('First.');
  expect(p.exists('made')).toBe(false);
  t.say('please');
  await t.settles('Second.');
  expect(p.exists('made')).toBe(true);
});

test('the judge is not shown piped input, and remembers what was typed before a summary', async () => {
  const aside = ({ system }) => (system.includes('You decide whether') ? 'no' : 'A summary.');
  const p = await project({ aside, script: [`Noted. ${'Words. '.repeat(900)}`, 'Done.', bash('touch a'), 'Done.'] });
  await p.run(['-p', 'NEVER-TOUCH-STAGING']);
  await p.run(['-c', '-p', 'do the thing']);
  expect((await p.run(['-c', '-p', '/compact'])).stdout).toContain('Compacted');
  await p.run(['-c', '-p', 'TYPED-NOW', ...UNCONFINED.args], { stdin: 'FROM-A-PIPE '.repeat(900) });
  expect(p.model.requests.at(-1).raw).toContain('FROM-A-PIPE');
  expect(judged(p)[0].said).toMatch(/NEVER-TOUCH-STAGING.*TYPED-NOW/s);
  expect(judged(p)[0].said).not.toContain('FROM-A-PIPE');
});
