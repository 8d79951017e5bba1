// When a command is confined, and when it runs as the user.
import { mkdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { need } from '../../support/programs.ts';
import { BYPASS } from '../../support/project.ts';
import { ACCEPT, bash, needSandbox, scratchProject, standIn, take, takeAsking } from './support.ts';

const WHERE = '[ "$TMPDIR" = /tmp ] && echo confined || echo free';
const ALLOW = ['--allowedTools', 'Bash(where)'];
const ALWAYS = ['--sandbox', 'always'];
const EXCLUDED = { sandbox: { excludedCommands: ['where'] } };
const OUTSIDE = bash('where', { dangerouslyDisableSandbox: true });

/** A project in which `where`, `git` and `npm` only say where they run. */
async function located(context, settings) {
  needSandbox(context);
  const p = await scratchProject({ settings });
  const [env] = ['where', 'git', 'npm'].map((name) => standIn(p, name, WHERE));
  return { p, env, options: { env: { ...p.cleanEnv, ...env } } };
}

test.for([
  ['acceptEdits', 'confined', ACCEPT],
  ['auto', 'confined', ['--permission-mode', 'auto']],
  ['an allow rule where edits are accepted', 'confined', [...ACCEPT, ...ALLOW]],
  ['an allow rule where edits ask', 'free', ALLOW],
  ['an allow rule under dontAsk', 'free', ['--permission-mode', 'dontAsk', ...ALLOW]],
  ['a bypass', 'free', [BYPASS]],
  ['excludedCommands', 'free', ACCEPT, EXCLUDED],
  ['excludedCommands where edits ask', 'Refused', [], EXCLUDED],
  ['always and a bypass', 'confined', [BYPASS, ...ALWAYS]],
  ['always and an allow rule', 'confined', [...ALLOW, ...ALWAYS]],
  ['always and excludedCommands', 'confined', [...ACCEPT, ...ALWAYS], EXCLUDED],
  ['off', 'Refused', [...ACCEPT, '--sandbox', 'off']],
  ['off and an allow rule', 'free', [...ACCEPT, ...ALLOW, '--sandbox', 'off']],
])('with %s, a command is: %s', async ([, expected, args, settings], context) => {
  const { p, env } = await located(context, settings);
  expect((await take(p, ['where'], { args, env }))[0].split(':')[0]).toBe(expected);
});

test('an excluded command takes no other out with it', async (context) => {
  const { p, env } = await located(context, EXCLUDED);
  expect(await take(p, ['where && touch a'], { env })).toEqual(['confined']);
});

test.for([
  ['auto', 'free'],
  ['always', 'confined'],
])('under --sandbox %s, what a person approves is %s', async ([mode, expected], context) => {
  const { p, options } = await located(context, { sandbox: { mode } });
  const { asked, results } = await takeAsking(p, ['where'], true, { ...options, permissionMode: 'default' });
  expect([asked.length, results]).toEqual([1, [expected]]);
});

test.for(['git push', 'npm install -g a'])(
  '%s asks to leave, and "always" holds from then on',
  async (command, context) => {
    const { p, env, options } = await located(context);
    const { asked, results } = await takeAsking(p, [command, command], { allow: true, always: 0 }, options);
    expect(asked.map(({ reason }) => reason)).toEqual([expect.stringContaining('must leave the sandbox')]);
    expect(results).toEqual(['free', 'free']);
    expect(JSON.parse(p.read('.harness-code/config.local.json')).sandbox.excludedCommands).toHaveLength(1);
    expect(await take(p, [command], { env })).toEqual(['free']);
  },
);

test('dangerouslyDisableSandbox asks, even under an allow rule, and frees that one command', async (context) => {
  const { p, options } = await located(context, { permissions: { allow: ['Bash'] } });
  const { asked, results } = await takeAsking(p, [OUTSIDE, 'where'], true, options);
  expect([asked.map(({ reason }) => reason), results]).toEqual([
    ['it asks to leave the sandbox'],
    ['free', 'confined'],
  ]);
});

test.for([
  ['with nobody to ask', ACCEPT, 'nobody to ask'],
  ['under --sandbox always', [BYPASS, ...ALWAYS], 'no command out of the sandbox'],
])('dangerouslyDisableSandbox is refused %s', async ([, args, reason], context) => {
  const { p, env } = await located(context);
  expect((await take(p, [OUTSIDE], { args, env }))[0]).toContain(reason);
});

describe.skipIf(process.platform !== 'linux').each([
  ['missing', 'bubblewrap is not installed'],
  ['broken', 'bubblewrap does not work here (bwrap: not permitted)'],
])('where bubblewrap is %s', (state, fault) => {
  async function without(context) {
    const p = await scratchProject();
    mkdirSync(p.path('~/bin'));
    symlinkSync(need('ls', context), p.path('~/bin/ls'));
    if (state === 'broken') standIn(p, 'bwrap', 'echo "bwrap: not permitted" >&2; exit 1');
    return { p, env: { PATH: p.path('~/bin') } };
  }

  test('that is said once, commands ask, and reading ones still run', async (context) => {
    const { p, env } = await without(context);
    p.model.add(bash('touch a'), bash('touch b'), bash('ls -d .'), 'Over.');
    const { stderr } = await p.run(['-p', 'go', ...ACCEPT], { env });
    expect(stderr.split(fault)).toHaveLength(2);
    expect(p.results().map((result) => result.split(':')[0])).toEqual(['Refused', 'Refused', '.']);
  });

  test('--sandbox always refuses to start', async (context) => {
    const { p, env } = await without(context);
    const { status, stderr } = await p.run(['-p', 'go', ...ALWAYS], { env });
    expect([status, stderr, p.model.requests]).toEqual([2, expect.stringContaining(fault), []]);
  });
});
