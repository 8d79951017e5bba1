import { createSession } from 'harness-code';
import { expect, test } from 'vitest';
import { needSandbox, take, unseen } from '../../host/sandbox/support.ts';
import { BYPASS, call, isRunning, until } from '../../support/project.ts';
import { KEYS, readyTerminal } from '../../support/terminal.ts';
import { hooked, on, prints, RECORD, specific } from './support.ts';

const NO_SECRETS = 'grep -q hunter2 && { echo HAS-A-SECRET >&2; exit 2; }; echo CHECKED';

test('SessionStart tells the model its output and the shell its variables, and SessionEnd follows', async () => {
  const exports = `echo 'export GREETING="a b" PATH="/added:$PATH"' >> "$CLAUDE_ENV_FILE"; echo WELCOME`;
  const p = await hooked(
    { SessionStart: [on('startup', exports), on('', RECORD)], SessionEnd: [on('other', RECORD)] },
    { script: [call('Bash', { command: 'echo "$GREETING $PATH"' }), 'ok', 'again', 'forked'] },
  );
  await p.run(['-p', 'go', BYPASS]);
  expect([p.model.requests[0].said, p.results()[0]]).toEqual([
    expect.stringContaining('WELCOME'),
    expect.stringMatching(/^a b \/added:/),
  ]);
  await p.run(['-c', '-p', 'more']);
  await p.run(['-c', '--fork-session', '-p', 'more']);
  await p.run(['hooks']);
  expect(p.seen().map(({ source, reason }) => source ?? reason)).toEqual([
    'startup',
    'other',
    'resume',
    'other',
    'fork',
    'other',
  ]);
});

test('a blocked prompt is neither sent nor stored', async () => {
  const p = await hooked({ UserPromptSubmit: [on('', NO_SECRETS)] }, { script: ['ok'] });
  const { status, stderr } = await p.run(['-p', 'my password is hunter2']);
  expect([status, stderr, p.model.requests, p.logs()]).toEqual([1, expect.stringContaining('HAS-A-SECRET'), [], []]);
  await p.run(['-p', 'hello']);
  expect(p.model.requests[0].said).toContain('CHECKED');
});

test('steering is screened too, and a turn whose steering is blocked just ends', async () => {
  const p = await hooked({ UserPromptSubmit: [on('', NO_SECRETS)] });
  const session = await createSession({ ...p.options, readSettingsFiles: true });
  const steering =
    (reply, ...texts) =>
    () => {
      for (const text of texts) session.steer(text);
      return reply;
    };
  p.model.add(steering('first', 'hunter2', 'FINE'), steering('second', 'hunter2 again'));
  expect(await session.prompt('go')).toMatchObject({ reason: 'done', text: 'second' });
  await session.close();
  expect(p.model.requests[1].said).toContain('FINE');
  expect(p.model.requests[1].raw).not.toContain('hunter2');
});

test('a Stop hook sends the model back until it is content', async () => {
  const once = `tee -a seen.jsonl | grep -q '"stop_hook_active":true' || ${prints({ decision: 'block', reason: 'RUN-TESTS' })}`;
  const p = await hooked({ Stop: [on('', once)] }, { script: ['done', 'tested'] });
  expect((await p.run(['-p', 'go'])).stdout).toBe('tested\n');
  expect(p.model.requests[1].said).toContain('RUN-TESTS');
  expect(p.seen().map((input) => input.last_assistant_message)).toEqual(['done', 'tested']);
});

test('a Stop hook that always blocks is capped, even if the model works in between', async () => {
  const script = Array.from({ length: 20 }, (_, at) => [call('Read', { file_path: '.', offset: at }), 'done']).flat();
  const p = await hooked({ Stop: [on('', 'exit 2')] }, { script });
  const { stderr } = await p.run(['-p', 'go']);
  expect([p.model.requests.length, stderr]).toEqual([18, expect.stringContaining('8 times, which is the limit')]);
});

test('PreCompact can block, and a compaction is followed by PostCompact and SessionStart', async () => {
  const p = await hooked(
    {
      PreCompact: [on('manual', 'tee -a seen.jsonl | grep -q never && { echo KEEP-IT >&2; exit 2; }; exit 0')],
      PostCompact: [on('', RECORD)],
      SessionStart: [on('compact', 'echo REMINDER')],
    },
    { script: ['long words '.repeat(800), 'ok'], aside: 'THE-SUMMARY' },
  );
  const session = await createSession({ ...p.options, readSettingsFiles: true });
  await session.prompt('go');
  expect((await session.prompt('/compact never')).error).toContain('KEEP-IT');
  await session.prompt('/compact tests');
  await session.prompt('more');
  await session.close();
  expect(p.seen()).toMatchObject([
    { custom_instructions: 'never' },
    { custom_instructions: 'tests' },
    { trigger: 'manual', compact_summary: 'THE-SUMMARY' },
  ]);
  expect(p.model.requests[1].said).toContain('REMINDER');
});

test('PreCompact hears of a compaction that comes by itself', async () => {
  const full = { text: 'long words '.repeat(10_000), pieceLength: 10_000, usage: { input: 2000, output: 27_000 } };
  const p = await hooked({ PreCompact: [on('auto', RECORD)] }, { script: [full, 'ok', 'ok'], aside: 'THE-SUMMARY' });
  const settings = { models: { [p.options.model]: { contextWindow: 30_000 } } };
  const session = await createSession({ ...p.options, readSettingsFiles: true, settings });
  await session.prompt('go');
  await session.prompt('more');
  await session.close();
  expect(p.seen()).toMatchObject([{ trigger: 'auto' }]);
});

test('a child session has SubagentStart and SubagentStop, and its calls are guarded', async () => {
  const p = await hooked(
    {
      SubagentStart: [on('scout', RECORD, prints(specific('SubagentStart', { additionalContext: 'BRIEFING' })))],
      PreToolUse: [on('', RECORD)],
      SubagentStop: [on('scout', `tee -a seen.jsonl | grep -q '"stop_hook_active":true' || exit 2`)],
      Stop: [on('', RECORD)],
    },
    { script: [call('Read', { file_path: '.' }), 'found', 'found more'] },
  );
  const run = async (_args, context) => void (await context.spawn({ prompt: 'look', type: 'scout' }));
  const extensions = [{ name: 'scouting', commands: [{ name: 'scout', description: '', run }] }];
  const session = await createSession({ ...p.options, readSettingsFiles: true, extensions });
  await session.prompt('/scout');
  await session.close();
  expect(p.model.requests[0].said).toContain('BRIEFING');
  expect(p.seen()).toMatchObject(
    ['SubagentStart', 'PreToolUse', 'SubagentStop', 'SubagentStop'].map((hook_event_name) => ({
      hook_event_name,
      session_id: session.id,
      agent_type: 'scout',
    })),
  );
});

test('in the terminal, hooks hear of an approval, of /clear and of leaving, but not of a typed command', async () => {
  const p = await hooked(
    {
      SessionStart: [on('', RECORD)],
      SessionEnd: [on('', RECORD)],
      Notification: [on('permission_prompt', RECORD)],
      PreToolUse: [on('Bash', 'exit 2')],
      UserPromptSubmit: [on('', NO_SECRETS)],
    },
    { script: [call('Write', { file_path: 'a', content: 'x' })] },
  );
  const t = await readyTerminal(p);
  await until(() => p.seen().length === 1);
  t.say('hunter2');
  await t.sees('HAS-A-SECRET');
  t.say('!echo $((40+2))');
  await t.sees('42');
  t.say('go');
  await until(() => p.seen().length === 2);
  t.type(KEYS.ctrl('c'));
  await t.sees('Interrupted');
  t.say('/clear');
  await until(() => p.seen().length === 4);
  t.say('/exit');
  await t.exited;
  expect(p.seen().map((input) => input.source ?? input.reason ?? input.notification_type)).toEqual([
    'startup',
    'permission_prompt',
    'clear',
    'clear',
    'prompt_input_exit',
  ]);
});

test('an interrupt ends a running hook, and the call does not run', async () => {
  const p = await hooked(
    { PreToolUse: [on('', 'echo $$ > pid.tmp; mv pid.tmp pid; sleep 60')] },
    { script: [call('Bash', { command: 'touch a' })] },
  );
  const { child, ended } = p.start(['-p', 'go', BYPASS]);
  await until(() => p.exists('pid'));
  child.kill('SIGINT');
  await ended;
  expect([isRunning(Number(p.read('pid'))), p.exists('a')]).toEqual([false, false]);
});

test('secrets that SessionStart exports stay out of the sandbox', async (context) => {
  needSandbox(context);
  const exports = `echo 'export GREETING=hello DEPLOY_TOKEN=hunter2' >> "$CLAUDE_ENV_FILE"`;
  const p = await hooked({ SessionStart: [on('', exports)] });
  expect(await take(p, [unseen('echo "[$GREETING$DEPLOY_TOKEN]"')])).toEqual(['[hello]']);
});

test('Esc during a PreToolUse hook is no refusal', async () => {
  const p = await hooked(
    { PreToolUse: [on('', 'touch begun; sleep 60')] },
    { script: [call('Bash', { command: 'ls' }), 'Finished.'] },
  );
  const t = await readyTerminal(p);
  t.say('go');
  await until(() => p.exists('begun'));
  t.type(KEYS.escape);
  await t.sees('Interrupted');
  expect(t.screen()).not.toContain('refused');
  t.say('more');
  await t.sees('Finished.');
  expect(p.results()).toEqual([expect.stringContaining('interrupted before this call started')]);
});

test('/hooks keeps how a hook last ran through a reload, wherever it is written', async () => {
  const hooks = { Stop: [on('', 'true')] };
  const p = await hooked(hooks, { script: ['Finished.'], files: { '~/.harness-code/config.json': { hooks } } });
  const t = await readyTerminal(p, [], { rows: 40 });
  t.say('go');
  await t.sees(/Finished\.[\s\S]*\ds/);
  p.write('~/.harness-code/config.json', { hooks: { Stop: [on('', 'echo new', 'true')] } });
  t.say('/reload');
  await t.sees('Reloaded.');
  t.say('/hooks');
  await t.sees('echo new');
  expect(t.screen().match(/true +ok, \d+ ms/g)).toHaveLength(2);
});
