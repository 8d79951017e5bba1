import { statSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, endpoint, KEY, project, until } from '../../support/project.ts';
import { KEYS, readyTerminal } from '../../support/terminal.ts';
import { HANG } from '../agents/support.ts';
import { textIn } from '../open.ts';
import { shelfOf } from './support.ts';

const PICKED = `Here:\n\`\`\`json\n${JSON.stringify([{ title: 'Use pnpm', kind: 'feedback', content: 'Never npm.' }, { title: 'no content' }])}\n\`\`\``;
const LONG = `Understood. ${'It shall be pnpm from now on. '.repeat(20)}`;
const isExtraction = ({ system }) => system.includes('long-term memory');
const settings = (memory) => ['--settings', JSON.stringify({ memory })];

async function talk(p, args = [], options = {}) {
  const t = await readyTerminal(p, args, options);
  t.say('always use pnpm');
  await t.sees('took');
  return t;
}

test('/memory save asks the small model about what was said, without secrets or what tools returned, and only once', async () => {
  const p = await project({
    script: [call('Read', { file_path: 'a' }), 'Noted.'],
    files: { a: 'PLANTED' },
    aside: PICKED,
  });
  await p.run(['-p', `always use pnpm, ${KEY}`]);
  const save = async () => (await p.run(['-c', '-p', '/memory save', '--small-model', 'little'])).stdout;
  expect([await save(), await save()]).toEqual(['project/use-pnpm  saved\n', 'There is nothing new to remember.\n']);
  const [request, ...more] = p.model.asides;
  expect([request.body.model, more, textIn(request).match(/always use pnpm|PLANTED|test-key/g)]).toEqual([
    'little',
    [],
    ['always use pnpm'],
  ]);
});

test('extracting from an old session does not make it the latest', async () => {
  const p = await project({ script: ['Noted.', 'Hello.', 'Again.'], aside: PICKED });
  await p.run(['-p', 'always use pnpm']);
  const [old, { id }] = [p.logs()[0], p.events()[0]];
  utimesSync(old, 1e9, 1e9);
  await p.run(['-p', 'the newer one']);
  expect((await p.run(['--resume', id, '-p', '/memory save'])).stdout).toContain('project/use-pnpm');
  expect(statSync(old).mtimeMs).toBe(1e12);
  await p.run(['-c', '-p', 'go on']);
  expect(textIn(p.model.requests.at(-1))).toContain('the newer one');
});

test('an answer that is no list is an error, and the conversation can be tried again', async () => {
  let answer = 'I would rather not.';
  const p = await project({ script: ['Noted.'], aside: () => answer });
  await p.run(['-p', 'hello']);
  expect(await p.run(['-c', '-p', '/memory save'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('did not answer with a list'),
  });
  answer = PICKED;
  expect((await p.run(['-c', '-p', '/memory save'])).stdout).toContain('project/use-pnpm');
});

test('being idle extracts', async () => {
  const p = await project({ script: [LONG], aside: PICKED });
  await (await talk(p, settings({ idleMinutes: 0.001 }))).sees('Remembered project/use-pnpm.');
});

test('a compaction extracts from what it summarises', async () => {
  const p = await project({
    script: [LONG.repeat(20), 'Fine.'],
    aside: (request) => (isExtraction(request) ? PICKED : 'A summary.'),
  });
  const t = await talk(p);
  t.say('/compact');
  await t.sees('Remembered project/use-pnpm.');
  expect(textIn(p.model.asides.find(isExtraction))).toContain('always use pnpm');
});

test('the exit waits for no model, and the next session with the same one does what was left', async () => {
  let answer = HANG;
  const p = await project({ script: [LONG], aside: () => answer });
  const first = await talk(p, settings({ idleMinutes: 0.001 }));
  await until(() => p.model.asides.length === 1);
  first.type(KEYS.ctrl('d'));
  await first.exited;

  answer = PICKED;
  p.model.add('Hello.');
  await talk(p, ['--model', 'another']);
  const elsewhere = await endpoint(['Hello.'], { aside: PICKED });
  await talk(p, [], { env: { HARNESS_BASE_URL: elsewhere.url } });
  expect([p.model.asides.length, elsewhere.asides]).toEqual([1, []]);
  await (await readyTerminal(p)).sees('Remembered project/use-pnpm.');
});

test('a session that is only looked at is not charged for what another has left', async () => {
  const p = await project({ script: [LONG, 'Again.'], aside: PICKED });
  const first = await talk(p);
  first.type(KEYS.ctrl('d'));
  await first.exited;
  const resumed = await readyTerminal(p, ['-c']);
  resumed.say('/status');
  await resumed.sees('Model');
  expect(p.model.asides).toEqual([]);
  resumed.say('go on');
  await resumed.sees('Remembered project/use-pnpm.');
});

test.each([
  [[], true],
  [settings({ extract: false }), false],
  [['--no-session-persistence'], false],
])('with %j, the end of a session leaves its conversation for extraction: %s', async (args, isLeft) => {
  const p = await project({ script: [LONG], aside: PICKED });
  const { folder } = await shelfOf(p);
  const t = await talk(p, args);
  t.type(KEYS.ctrl('d'));
  await t.exited;
  expect([p.exists(`${folder}/.harness/left`), p.model.asides]).toEqual([isLeft, []]);
});
