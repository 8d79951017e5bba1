import { expect, test } from 'vitest';
import { call, PROVIDERS, project } from '../support/project.ts';

test.each(PROVIDERS)('the first request over %s is under 9 KB', async (provider) => {
  const p = await project({ provider, script: ['ok'] });
  await p.run(['-p', 'hi']);
  expect(Buffer.byteLength(p.model.requests[0].raw)).toBeLessThan(9000);
});

test('the system prompt names the project, the machine and the shell', async () => {
  const p = await project({ script: ['ok'] });
  await p.run(['-p', 'hi']);
  expect(p.model.requests[0].system).toMatch(new RegExp(`${p.cwd}\n.*${process.arch}. Shell: /.*sh`));
});

test('the system prompt can be replaced and added to', async () => {
  const p = await project({ script: ['ok'] });
  await p.run(['-p', 'hi', '--system-prompt', 'Be brief.', '--append-system-prompt', 'Use French.']);
  expect(p.model.requests[0].system).toBe('Be brief.\n\nUse French.');
});

test.each(PROVIDERS)('requests over %s only append, across a resume, a new mode and a fork', async (provider) => {
  const p = await project({
    provider,
    script: [{ reasoning: 'Hm.', ...call('Glob', { pattern: '*' }) }, 'one', 'two', 'three'],
  });
  await p.run(['-p', 'first']);
  await p.run(['-p', 'second', '-c', '--plan']);
  await p.run(['-p', 'third', '-c', '--fork-session', '--permission-mode', 'default']);

  const { requests } = p.model;
  expect(requests).toHaveLength(4);
  for (const [at, { system, body, turns }] of requests.slice(0, -1).entries()) {
    const next = requests[at + 1];
    expect([next.system, next.body.tools, next.turns.slice(0, turns.length)]).toEqual([system, body.tools, turns]);
  }
  expect([requests[2].said, requests[3].said]).toEqual([
    expect.stringContaining('Plan mode is on'),
    expect.stringContaining('Plan mode is off'),
  ]);
});

test("OpenAI's models get ApplyPatch in place of Edit", async () => {
  const p = await project({ provider: 'openai-responses', model: 'gpt-6.2-sol', script: ['ok'] });
  await p.run(['-p', 'hi']);
  expect(p.model.requests[0].tools.filter((name) => /Edit|Patch/.test(name))).toEqual(['ApplyPatch']);
});
