import { expect, test } from 'vitest';
import { HANG, request } from '../frontends/terminal/input/drive.ts';
import { bash } from '../host/sandbox/support.ts';
import { BYPASS, call, project } from '../support/project.ts';
import { open, textIn } from './open.ts';

const round = (number) => [bash('echo x >> lines'), `Answer ${number}.`];
const LOOP = 'add a line --verify "echo HAS-$(wc -l < lines); test $(wc -l < lines) -ge 3"';
const TODO = call('TodoWrite', { todos: [{ content: 'Earlier todo', status: 'pending' }] });

test('each round gets the prompt and the last failure alone, and the conversation comes back', async () => {
  const script = [TODO, 'Earlier answer.', ...[1, 2, 3].flatMap(round), 'Later.', 'Last.'];
  const p = await project({ files: { 'AGENTS.md': 'Be kind.' }, script });
  await p.run(['-p', 'Earlier prompt']);
  const { status, stdout } = await p.run(['-c', '-p', `/loop 9 ${LOOP}`, BYPASS]);
  expect({ status, stdout }).toEqual({ status: 0, stdout: 'Answer 3.\n' });
  expect(textIn(p.model.requests[2])).not.toContain('Earlier');
  expect(textIn(p.model.requests[6])).toMatch(/Be kind[\s\S]*add a line[\s\S]*HAS-2/);
  expect(textIn(p.model.requests[6])).not.toMatch(/Earlier|Answer|HAS-1/);

  await p.run(['-c', '-p', 'next']);
  expect(textIn(p.model.requests[8])).toMatch(/Earlier answer[\s\S]*passed after 3 rounds[\s\S]*Answer 3/);
  expect((await p.run(['-c', '-p', '/todos'])).stdout).toContain('Earlier todo');

  await p.run(['-c', '-p', '/undo 2']);
  await p.run(['-c', '-p', 'after undo']);
  expect(p.exists('lines')).toBe(false);
  expect(textIn(p.model.requests[9])).toContain('Earlier answer');
  expect(textIn(p.model.requests[9])).not.toContain('add a line');
});

test.each([
  [`2 ${LOOP}`, [1, 2].flatMap(round), 3, 'limit of 2 rounds, and the check has not passed'],
  [`1s ${LOOP}`, [HANG], 3, 'limit of 1s'],
  ['2 add a line', [1, 2].flatMap(round), 0, ''],
])('/loop %s ends at its limit', async (line, script, expected, message) => {
  const p = await project({ script });
  const { status, stderr } = await p.run(['-p', `/loop ${line}`, BYPASS]);
  expect(stderr).toContain(message);
  expect(status).toBe(expected);
  if (line.startsWith('2')) expect(p.read('lines')).toBe('x\nx\n');
});

test('the conversation comes back after an interrupt', async () => {
  const p = await project({ script: ['Earlier answer.', 'Round one.', HANG, 'Later.'] });
  const session = await open(p);
  await session.prompt('hello');
  const looping = session.prompt('/loop go --verify "false"');
  await request(p, 3);
  session.interrupt();
  expect((await looping).reason).toBe('interrupted');
  await session.prompt('next');
  expect(textIn(p.model.requests[3])).toMatch(/Earlier answer[\s\S]*ended in round 2/);
});

test('the conversation comes back after a crash', async () => {
  const p = await project({ script: ['Earlier answer.', 'Round one.', HANG, 'Later.'] });
  await p.run(['-p', 'hello']);
  const { child, ended } = p.start(['-c', '-p', '/loop go --verify "false"']);
  await request(p, 3);
  child.kill('SIGKILL');
  await ended;
  expect((await p.run(['-c', '-p', 'next'])).stdout).toBe('Later.\n');
  expect(textIn(p.model.requests[3])).toMatch(/Earlier answer[\s\S]*cut short/);
});

test('what was waiting for the model when the loop began outlasts it', async () => {
  const p = await project({ script: ['One.', 'Later.'] });
  const load = (context) => ({ sessionStart: () => context.note('news', 'The office has moved.') });
  const session = await open(p, { extensions: [{ name: 'news', load }] });
  await session.prompt('/loop 1 go');
  await session.prompt('next');
  expect(textIn(p.model.requests[1])).toContain('The office has moved.');
});
