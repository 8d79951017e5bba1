// What no request could hold is refused before it is logged or sent.
import { expect, test } from 'vitest';
import { editor } from '../frontends/acp/support.ts';
import { isResult, raw, user } from '../frontends/stream/support.ts';
import { homeOf, serveIn } from '../frontends/web/support.ts';
import { project, until } from '../support/project.ts';
import { KEYS, readyTerminal } from '../support/terminal.ts';

const SMALL_WINDOW = { '~/.harness-code/config.json': { models: { 'claude-sonnet-5-5': { contextWindow: 20_000 } } } };
const TEXT = 'A line of a log.\n'.repeat(8000);
const TOO_LONG = /too long.* tokens, where claude-sonnet-5-5 takes 20k/;

function expectNothingKept(p) {
  expect(p.model.requests).toEqual([]);
  for (const log of p.logs()) expect(p.read(log)).not.toContain('A line of a log');
}

test('a message is refused from a pipe, the stream, an editor and the HTTP API', async () => {
  const p = await project({ files: SMALL_WINDOW });
  expect(await p.run(['-p', 'go'], { stdin: TEXT })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(TOO_LONG),
  });

  const stream = raw(p, ['--replay-user-messages']);
  stream.send(user(TEXT));
  expect(JSON.stringify([await stream.first(isResult)])).toMatch(TOO_LONG);
  expect(JSON.stringify(stream.messages())).not.toContain('A line of a log');

  const thread = await (await editor(p)).open();
  await expect(thread.prompt('see', { type: 'resource', resource: { uri: 'x:a', text: TEXT } })).rejects.toThrow(
    TOO_LONG,
  );

  const { post } = await homeOf((await serveIn(p)).url);
  expect(await post('messages', { text: TEXT })).toBe(413);
  expectNothingKept(p);
});

test('in the terminal the draft stays, and a paste over the limit is not even taken', async () => {
  const p = await project({ files: SMALL_WINDOW, script: ['ok'] });
  const t = await readyTerminal(p, [], { cols: 200 });
  t.type('explain ');
  t.paste(TEXT);
  t.type(KEYS.enter);
  await t.sees(TOO_LONG);
  await t.sees('› explain [paste #1 +8000 lines]');
  t.type(KEYS.backspace);
  t.paste(TEXT.repeat(80));
  t.type(KEYS.enter);
  await t.sees(/over the limit of 10 MB.*over the limit of 10 MB.*› explain \[paste too long\]/s);
  expectNothingKept(p);
  t.say(`${KEYS.backspace.repeat('[paste too long]'.length)}this`);
  await until(() => p.model.requests[0]?.said.endsWith('explain this'));
});

test('instructions that do not fit together are refused by their largest files, and the draft comes back', async () => {
  const rules = [1, 3, 2, 1.5].map((size, at) => [`.claude/rules/${at}.md`, `${at} ${TEXT.slice(0, size * 20_000)}`]);
  const p = await project({ files: { ...SMALL_WINDOW, ...Object.fromEntries(rules) } });
  const t = await readyTerminal(p, [], { cols: 300 });
  t.say('my question');
  await t.sees(/in 4 files, are too long.*The largest: \S+1\.md \(59 KB\), \S+2\.md .*\n› my question/s);
  expectNothingKept(p);
});

test('so is a message that fits only without them', async () => {
  const p = await project({ files: { ...SMALL_WINDOW, 'AGENTS.md': 'Be brief.\n'.repeat(6000) } });
  expect((await p.run(['-p', 'go'], { stdin: TEXT.slice(0, 60_000) })).stderr).toContain(
    'together with the instructions',
  );
  expectNothingKept(p);
});
