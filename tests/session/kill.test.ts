// HARNESS_TEST_KILLS sets the number of kills, and has their spread printed. SEED picks other moments.
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BYPASS, call, endpoint, PROVIDERS, project } from '../support/project.ts';
import { expectToExtend } from './wire.ts';

const KILLS = Number(process.env.HARNESS_TEST_KILLS ?? 12);

// Each of these makes one file, named after the call's id. A command that ran twice would show.
const contentOf = (id) => `${id}\n`.repeat(id.startsWith('write') ? 2000 : 1);
const write = (id) => call('Write', { file_path: id, content: contentOf(id) }, id);
const shell = (id) => call('Bash', { command: `sleep 0.02; echo ${id} >> ${id}; sleep 0.02` }, id);
const reply = (...steps) => ({
  reasoning: 'Let me think about what comes next. '.repeat(3),
  text: 'Here is the next step: 下一步. '.repeat(3),
  calls: steps.flatMap(({ calls }) => calls),
  pieceLength: 2000,
  pauseMs: 1,
});
const REPLIES = [
  reply(call('Read', { file_path: 'given' }), call('Glob', { pattern: '*' }), write('write1')),
  reply(shell('shell1'), shell('shell2')),
  reply(write('write2'), write('write3'), write('write4')),
  reply(write('write5'), shell('shell3'), call('Read', { file_path: 'shell3' })),
  reply(shell('shell4'), write('write6')),
  { ...reply(), pieceLength: 8 },
];
const HANG = { text: 'x', breakAfter: 1, by: 'hang' };

/** A kill comes after so many requests, then so many more lines of the log, then so many milliseconds. */
const MOMENTS = fc
  .sample(fc.noBias(fc.record({ share: fc.nat(99), ms: fc.nat(12) })), KILLS)
  .map(({ share, ms }, at) => {
    const requests = at % (REPLIES.length + 1);
    // A reply takes a line, and each of its calls two.
    const lines = Math.floor((share / 100) * (2 + 2 * (REPLIES[requests - 1]?.calls.length ?? 0)));
    return { at, provider: PROVIDERS[at % PROVIDERS.length], requests, lines, ms };
  });

const linesOf = (p) => p.logs().flatMap((log) => p.read(log).split('\n').slice(0, -1));

async function killAt({ requests, lines, ms }, p) {
  const { child, ended } = p.start(['-p', 'Do the work.', BYPASS]);
  const reach = async (isThere) => {
    while (!isThere() && child.exitCode === null && child.signalCode === null) await sleep(1);
  };
  await reach(() => p.exists('~/.harness-code') && p.model.requests.length >= requests);
  const wanted = linesOf(p).length + lines;
  await reach(() => linesOf(p).length >= wanted || p.model.requests.length > requests);
  await sleep(ms);
  child.kill('SIGKILL');
  const { signal, status, stderr } = await ended;
  // Only the last reply lets the run end by itself.
  expect(signal === 'SIGKILL' || (status === 0 && requests === REPLIES.length), stderr).toBe(true);
}

function expectTruthfulResults(p, { turns }) {
  const results = new Map(turns.flatMap(({ role, callId, text }) => (role === 'tool' ? [[callId, text]] : [])));
  const isEffect = (name) => /^(write|shell)\d$/.test(name);
  for (const id of new Set([...readdirSync(p.cwd), ...results.keys()].filter(isEffect))) {
    const [result, content] = [results.get(id), p.exists(id) ? p.read(id) : undefined];
    expect(result, `${id} is on disk, so it is in the history`).toBeDefined();
    // A command may outlive the kill, and be between making its file and filling it.
    const unfinished = id.startsWith('shell') ? [undefined, ''] : [undefined];
    if (result.startsWith('Not run')) expect(content, id).toBeUndefined();
    else if (result.includes('outcome is unknown')) expect([...unfinished, contentOf(id)], id).toContain(content);
    else expect(content, `${id}: ${result}`).toBe(contentOf(id));
  }
}

describe('a session that is killed', () => {
  const landings = [];

  test.each(MOMENTS)(
    'resumes with nothing lost: kill $at, over $provider, after $requests requests, $lines lines and $ms ms',
    async (moment) => {
      // The next request is never answered, so a fast machine cannot run far past the moment.
      const script = [...REPLIES.slice(0, moment.requests), HANG];
      const p = await project({ provider: moment.provider, files: { given: 'text' }, script });
      await killAt(moment, p);
      const last = linesOf(p)
        .map((line) => JSON.parse(line).type)
        .findLast((type) => ['user', 'assistant', 'call', 'result', 'turn_end'].includes(type));
      landings.push({ requests: p.model.requests.length, last: last ?? 'nothing' });

      // An endpoint of its own, which a request that was under way at the kill cannot reach.
      const next = await endpoint(['Resumed.']);
      const resumed = await p.run(['-p', 'Go on.', '--continue'], { env: { HARNESS_BASE_URL: next.url } });
      if (!last) {
        expect([p.model.requests, resumed.stderr]).toEqual([[], expect.stringContaining('no session to continue')]);
        return;
      }
      expect(resumed).toMatchObject({ status: 0, stdout: 'Resumed.\n' });
      const [request] = next.requests;
      expect(request.turns[0].text).toContain('Do the work.');
      if (p.model.requests.length > 0) expectToExtend(request, p.model.requests.at(-1));
      expectTruthfulResults(p, request);
    },
  );

  test('was killed all along its length, between calls and within them', ({ skip }) => {
    if (landings.length < 12) skip();
    const tally = (key) => {
      const counts = {};
      for (const landing of landings) counts[landing[key]] = (counts[landing[key]] ?? 0) + 1;
      return counts;
    };
    const [requests, last] = [tally('requests'), tally('last')];
    if (process.env.HARNESS_TEST_KILLS) console.log('Kills by requests received, and by last event:', requests, last);
    expect(Object.keys(requests).length).toBeGreaterThan(REPLIES.length / 2);
    expect(last.call).toBeGreaterThan(0);
    expect(last.call).toBeLessThan(landings.length);
  });
});
