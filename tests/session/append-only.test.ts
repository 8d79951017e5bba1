import fc from 'fast-check';
import { createSession } from 'harness-code';
import { expect, test } from 'vitest';
import { call, PROVIDERS, project } from '../support/project.ts';
import { expectToExtend } from './wire.ts';

const CALLS = {
  read: call('Read', { file_path: 'given' }),
  missing: call('Read', { file_path: 'missing' }),
  write: call('Write', { file_path: 'made', content: 'text' }),
  shell: call('Bash', { command: 'echo hello' }),
  search: call('ToolSearch', { query: 'plan' }),
  unknown: call('NoSuchTool'),
};

const calls = fc.array(fc.constantFrom(...Object.keys(CALLS)), { minLength: 1, maxLength: 3 });
/** What the user does during a prompt, on seeing the nth event of a type. */
const meddling = fc.record({
  act: fc.constantFrom('steer', 'interrupt'),
  on: fc.constantFrom('request', 'delta', 'assistant', 'call', 'result'),
  nth: fc.integer({ min: 1, max: 3 }),
});
const prompt = fc.record({
  steps: fc.array(fc.record({ calls, thinks: fc.boolean(), speaks: fc.boolean() }), { maxLength: 2 }),
  meddlings: fc.array(meddling, { maxLength: 2 }),
});
const action = fc.oneof(
  { weight: 3, arbitrary: prompt },
  fc.record({ command: fc.constantFrom('/plan', '/plan off') }),
  fc.constant({ steer: 'Between turns.' }),
  fc.record({ resumeIn: fc.constantFrom(undefined, 'default', 'acceptEdits', 'plan', 'bypassPermissions') }),
);

async function play(provider, actions) {
  let steps = [];
  const answer = () => {
    const step = steps.shift();
    if (!step) return { reasoning: 'That is all.', text: 'Done.', pieceLength: 4 };
    return {
      reasoning: step.thinks ? 'Hm, let me see.' : undefined,
      text: step.speaks ? 'Working on it.' : undefined,
      calls: step.calls.flatMap((name) => CALLS[name].calls),
    };
  };
  const p = await project({ provider, files: { given: 'text' }, script: Array(100).fill(answer) });
  const options = { ...p.options, persist: true, settings: { sandbox: { mode: 'off' } } };
  let session = await createSession(options);

  async function ask(action) {
    steps = [...action.steps];
    const counts = {};
    const unsubscribe = session.subscribe(({ type }) => {
      counts[type] = (counts[type] ?? 0) + 1;
      for (const { act, on, nth } of action.meddlings)
        if (on === type && nth === counts[type]) session[act]('Also this.');
    });
    const { reason, error } = await session.prompt('Next.');
    unsubscribe();
    expect(['done', 'interrupted'], error).toContain(reason);
  }

  try {
    const plain = { steps: [], meddlings: [] };
    for (const action of [plain, ...actions, plain]) {
      if (action.steps) await ask(action);
      else if (action.command) await session.prompt(action.command);
      else if (action.steer) session.steer(action.steer);
      else {
        await session.close();
        session = await createSession({ ...options, resume: session.id, permissionMode: action.resumeIn });
      }
    }
  } finally {
    await session.close();
  }
  return p.model.requests;
}

test.each(PROVIDERS)('whatever the user does, each request over %s starts with the one before', async (provider) => {
  await fc.assert(
    fc.asyncProperty(fc.array(action, { minLength: 3, maxLength: 8 }), async (actions) => {
      const requests = await play(provider, actions);
      expect(requests.length).toBeGreaterThan(1);
      for (let at = 1; at < requests.length; at += 1) expectToExtend(requests[at], requests[at - 1], `request ${at}`);
    }),
    // Each run is a whole session.
    { numRuns: Math.ceil(fc.readConfigureGlobal().numRuns / 20) },
  );
});
