import { expect, test } from 'vitest';
import { project, until } from '../../../support/project.ts';
import { KEYS, terminal } from '../../../support/terminal.ts';
import { open, ready, request } from './drive.ts';

async function withEarlier() {
  const p = await project({ script: ['About apples.', 'About pears.', 'More.'] });
  await p.run(['-p', 'first topic']);
  await p.run(['-p', 'second topic']);
  return p;
}

test.each(['/clear', '/new'])('%s starts afresh with the same model, and keeps the old log', async (command) => {
  const { p, t } = await open({ script: ['Old answer.', 'New answer.'] });
  t.type('/model haiku\rold topic\r');
  await t.settles('took ');
  t.type(`${command}\rnew topic\r`);
  await t.settles('New answer.');
  expect(p.model.requests[1].raw).not.toContain('old topic');
  expect(p.model.requests[1].body.model).toBe('claude-haiku-5-5');
  expect(p.logs()).toHaveLength(2);
});

test('--resume with no id lists the sessions, and goes on with the one chosen', async () => {
  const p = await withEarlier();
  const t = terminal(p, ['--resume']);
  await t.sees('Resume a session');
  expect(t.screen()).toMatch(/› second topic .*\n {2}first topic .*\n {2}│ About pears\./);
  t.say('apples');
  await t.sees('Ask for anything');
  await t.sees('About apples.');
  t.say('go on');
  expect((await request(p, 3)).raw).toMatch(/first topic.*go on/);
  expect(p.logs()).toHaveLength(2);
});

test('/sessions, /history and /resume open the list, and Esc closes it', async () => {
  const t = await ready(await withEarlier());
  for (const command of ['/sessions', '/history', '/resume']) {
    t.say(command);
    await t.sees('Resume a session');
    t.type(KEYS.escape);
    await t.sees('Ask for anything');
  }
});

test('/resume takes the start of an id, as /sessions gives it under -p', async () => {
  const p = await withEarlier();
  const [id] = /^\w{8}(?= .*first topic)/m.exec((await p.run(['-p', '/sessions'])).stdout);
  const t = await ready(p);
  t.say(`/resume ${id}`);
  await t.sees('About apples.');
});

test('/resume with an unknown id, or the present one, leaves the session going', async () => {
  const { p, t } = await open({ script: ['Fine.', 'ok'] });
  t.say('hello');
  await t.settles('took ');
  t.say('/resume nonesuch');
  await t.settles('There is no session "nonesuch"');
  t.say(`/resume ${/([^/]{8})[^/]*$/.exec(p.logs()[0])[1]}`);
  await t.settles('That is this session.');
  t.say('still here');
  expect((await request(p, 2)).raw).toMatch(/hello.*still here/);
});

test('/title names the session in the window and in lists', async () => {
  const { p, t } = await open({ script: ['Fine.'] });
  t.type('/title Parser work\rhello\r');
  await t.settles('took ');
  await until(() => t.title === 'Parser work');
  expect((await p.run(['-p', '/sessions'])).stdout).toContain('Parser work');
});

test('a session that began with a very long message is still listed by its words', async () => {
  const p = await project({ script: ['ok'] });
  await p.run(['-p'], { stdin: `long topic ${'word '.repeat(30_000)}` });
  expect((await p.run(['-p', '/sessions'])).stdout).toContain('long topic');
});

test('/clear under -p says what to do instead', async () => {
  const { status, stderr } = await (await project()).run(['-p', '/clear']);
  expect(status).toBe(2);
  expect(stderr).toContain('--resume');
});
