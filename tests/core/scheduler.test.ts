import { setTimeout as sleep } from 'node:timers/promises';
import { runAgent } from 'harness-code';
import { expect, test } from 'vitest';
import { call, project } from '../support/project.ts';

/** Runs one reply's calls, each `kind path`, and gives the order in which they started and ended. */
async function trace(steps, during) {
  const moments = [];
  const touch = {
    name: 'Touch',
    description: 'Touches a path',
    inputSchema: { type: 'object' },
    prepare: ({ kind, path, at }) => ({
      summary: path,
      effects: [{ kind, path }],
      async run() {
        moments.push(`start ${at}`);
        await during(at, moments);
        moments.push(`end ${at}`);
        return `result ${at}`;
      },
    }),
  };
  const calls = steps.map((step, at) => call('Touch', { kind: step.split(' ')[0], path: step.split(' ')[1], at }));
  const p = await project({ script: [calls, 'ok'] });
  await runAgent('go', { ...p.options, tools: [touch], permissionMode: 'bypassPermissions' });
  expect(p.results()).toEqual(steps.map((_step, at) => `result ${at}`));
  return moments;
}

test.each([[['read a', 'read a']], [['write a', 'write b']]])(
  '%j run together, and their results keep their order',
  async (steps) => {
    const moments = await trace(steps, async (at, sofar) => {
      while (at === 0 && !sofar.includes('end 1')) await sleep(1);
    });
    expect(moments).toEqual(['start 0', 'start 1', 'end 1', 'end 0']);
  },
);

test.each([[['write a', 'read ./a']], [['read folder', 'write folder/a']], [['unknown a', 'read b']]])(
  '%j run in order',
  async (steps) => {
    expect(await trace(steps, () => sleep(20))).toEqual(['start 0', 'end 0', 'start 1', 'end 1']);
  },
);
