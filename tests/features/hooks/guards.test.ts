// A guard that breaks, changes or is miswritten lets nothing through.

import { runAgent } from 'harness-code';
import { expect, test } from 'vitest';
import { openSession } from '../../../src/runtime/open.ts';
import { BUILT_INS } from '../../../src/service/library.ts';
import { hashOf } from '../../../src/util/hash.ts';
import { call, project, scratchOf } from '../../support/project.ts';
import { after, bash, drive, failure, read } from '../../tools/drive.ts';
import { hooked, on, prints, specific } from './support.ts';

const SETTINGS = '.claude/settings.json';
/** Its name is no secret file's, or masking would hide what the guards let through. */
const SECRET = { notes: 'hunter2' };
const REDACT = prints(specific('PostToolUse', { updatedToolOutput: 'redacted' }));
const withheld = expect.stringContaining('withheld');
const blocking = (command) => ({ command, onFailure: 'block' });

/** Runs one prompt through the library, with the files and stored trust that the command line has. */
const ask = (p, more) =>
  runAgent('go', { ...p.options, readSettingsFiles: true, permissionMode: 'bypassPermissions', ...more });

/** A project whose hooks were trusted as `before`, and now are `now`. */
async function changed(before, now, options) {
  const p = await project({ ...options, files: { ...SECRET, [SETTINGS]: { hooks: before } } });
  await p.run(['trust']);
  p.write(SETTINGS, { hooks: now });
  return p;
}

test('a command hook is told CLAUDECODE=1', async () => {
  const p = await hooked(
    { PreToolUse: [on('', '[ "$CLAUDECODE" != 1 ] || exit 2')] },
    { script: [bash('true'), 'ok'] },
  );
  await ask(p);
  expect(p.results()[0]).toMatch(/^Refused/);
});

test.each([
  ['crashes', 'PostToolUse', blocking('cat >&2; exit 1'), 'cat notes'],
  ['has a syntax error', 'PostToolUse', blocking('if'), 'cat notes'],
  ['times out', 'PostToolUse', { ...blocking('sleep 9'), timeout: 0.05 }, 'cat notes'],
  ['prints broken JSON', 'PostToolUseFailure', blocking('echo {'), 'cat notes; false'],
])('a hook with onFailure: block that %s withholds the output at %s', async (_, event, hook, command) => {
  const p = await hooked({ [event]: [on('', hook)] }, { files: SECRET, script: [bash(command), 'ok'] });
  await ask(p);
  expect([p.results(), p.model.requests[1].raw.includes('hunter2')]).toEqual([[withheld], false]);
});

test.each([
  ['with onFailure: block', blocking('sh redact.sh')],
  ['without it', 'sh redact.sh'],
])('a redacting hook %s withholds once its script changes, in the session and in the next', async (_, hook) => {
  const p = await project({
    files: { ...SECRET, [SETTINGS]: { hooks: { PostToolUse: [on('Read', hook)] } }, 'redact.sh': REDACT },
  });
  await p.run(['trust']);
  const steps = [read('notes'), after(() => p.write('redact.sh', 'touch ran'), read('notes'))];
  expect(await drive(p, steps)).toEqual(['redacted', withheld]);
  expect([await drive(p, [read('notes')]), p.exists('ran')]).toEqual([[withheld], false]);
});

test('guards whose text changes hold back what they guarded, and only that, until they are trusted again', async () => {
  const before = { PreToolUse: [on('Bash', 'true')], PostToolUse: [on('Read', blocking(REDACT))] };
  const p = await changed(before, { PreToolUse: [on('Nothing', 'sh new.sh')] });
  p.write('new.sh', 'true');
  // Saving a rule rewrites the record of trust.
  await p.run(['-p', '/permissions allow Bash(make)']);
  const steps = [[bash('true'), read('notes'), call('Glob', { pattern: 'notes' })]];
  expect(await drive(p, steps)).toEqual([failure('has changed since it was trusted'), withheld, 'notes']);
  await p.run(['trust']);
  expect((await drive(p, steps))[1]).toContain('hunter2');
});

test('so do those whose trust the first release stored', async () => {
  const p = await project({
    files: { [SETTINGS]: { hooks: { PreToolUse: [on('Bash', 'new')] } } },
    script: [bash('true'), 'ok'],
  });
  p.write(`~/.harness-code/trust/${hashOf(p.cwd)}.json`, { version: 1, folder: p.cwd, parts: ['of the old text'] });
  await ask(p);
  expect(p.results()[0]).toContain('has changed since it was trusted');
});

test('a changed guard on prompts stops them, or asks once where there is a person', async () => {
  const p = await changed(
    { UserPromptSubmit: [on('', 'true')] },
    { UserPromptSubmit: [on('', ':')] },
    { script: ['FIRST', 'SECOND'] },
  );
  expect(await ask(p)).toMatchObject({ reason: 'blocked', error: expect.stringContaining('harness trust') });
  const asked = [];
  const questions = { confirm: async (question) => asked.push(question) > 0 };
  const attended = await openSession({ builtIns: BUILT_INS, ...p.options, readSettingsFiles: true, questions });
  for (const prompt of ['a', 'b']) await attended.prompt(prompt);
  await attended.close();
  expect([asked.length, p.model.requests.length]).toEqual([1, 2]);
});

test.each([
  [{ preToolUse: [on('Bash', 'exit 2')] }],
  [{ PreToolUse: [on('bash', 'exit 2')] }],
  [{ PreToolUse: [on('Bash(touch:*)', 'exit 2')] }],
  [{ PreToolUse: { matcher: 'Bash', command: 'exit 2' } }],
  [{ PreToolUse: [{ Hooks: [{ command: 'exit 1', on_failure: 'block' }] }] }],
  [{ PreToolUse: [on('', { command: 'exit 2', if: String.raw`Bash(touch "\(a\)")` })] }],
])('the miswritten guard %j binds', async (hooks) => {
  const p = await hooked(hooks, { script: [bash('touch "(a)"'), 'ok'] });
  await ask(p);
  expect(p.results()[0]).toMatch(/^Refused/);
});

test.each([
  [{ PreToolUse: [on('(', 'exit 2')] }, ':4', 'Invalid regular expression'],
  [{ PreToolUse: [on('', { type: 'command', cmd: 'exit 2' })] }, ':7', '"command" is missing'],
  [{ PostToolUse: [on('', { ...blocking('x'), async: true })] }, ':7', 'can block nothing'],
  [{ BeforeTool: [on('', 'exit 2')] }, ':3', 'no such event'],
  [[{ event: 'PreToolUse', command: 'exit 2' }], ':2', 'must be an object'],
])('%j, which cannot run, stops every prompt and is named with its line', async (hooks, line, words) => {
  const { reason, error } = await ask(await hooked(hooks));
  expect([reason, error.includes(`settings.json${line} `), error]).toEqual([
    'blocked',
    true,
    expect.stringContaining(words),
  ]);
});

test('an empty guard, and a broken hook that guards nothing, stop nothing', async () => {
  const p = await hooked(
    { PreToolUse: [{ matcher: 'Bash' }, on('', '')], Stop: [on('', { type: 'magic' })] },
    { script: ['ok'] },
  );
  expect((await ask(p)).text).toBe('ok');
});

test("an extension's afterTool that throws withholds, and its beforePrompt refuses", async () => {
  const p = await project({ files: SECRET, script: [read('notes'), 'ok'] });
  const throwing = (hook) => ({ extensions: [{ name: 'x', load: () => ({ [hook]: () => JSON.parse('{') }) }] });
  await ask(p, throwing('afterTool'));
  expect([p.results(), (await ask(p, throwing('beforePrompt'))).reason]).toEqual([[withheld], 'blocked']);
});

test('a code extension that was a trusted guard and has changed stops prompts; one that was never trusted does not', async () => {
  const path = '.harness-code/extensions/guard.mjs';
  const guard = "export default { name: 'guard', load: () => ({ beforeTool: () => ({ refuse: 'no' }) }) };";
  const p = await project({ files: { [path]: guard }, script: ['ok', 'ok'] });
  expect((await ask(p)).reason).toBe('done');
  await p.run(['trust']);
  await p.run(['-p', 'go']);
  p.write(path, "export default { name: 'guard' };");
  expect(await ask(p)).toMatchObject({ reason: 'blocked', error: expect.stringContaining('waits for trust') });
});

test("a plugin's guard outlasts a change to the project's other plugins, and stops prompts when it is broken", async () => {
  const hooks = '~/a/hooks/hooks.json';
  const p = await project({
    files: { [hooks]: { hooks: { PreToolUse: [on('', 'exit 2')] } }, [SETTINGS]: { enabledPlugins: { 'a@mk': true } } },
    script: [bash('true'), 'ok'],
  });
  p.write('~/.claude/plugins/installed_plugins.json', { plugins: { 'a@mk': [{ installPath: p.path('~/a') }] } });
  await p.run(['trust']);
  p.write(SETTINGS, { enabledPlugins: { 'a@mk': true, 'b@mk': true } });
  await ask(p);
  expect(p.results()[0]).toMatch(/^Refused/);
  p.write(hooks, p.read(hooks).slice(0, -3));
  expect(await ask(p)).toMatchObject({ reason: 'blocked', error: expect.stringContaining('hooks.json:') });
});

test('a skill whose guard has changed is left out, not run without it', async () => {
  const skill = (command) =>
    `---\ndescription: d\nhooks:\n  PreToolUse:\n    - hooks: [{ command: "${command}" }]\n---\nSteps.`;
  const p = await project({
    files: { '.claude/skills/a/SKILL.md': skill('exit 2') },
    script: [call('Skill', { skill: 'a' }), 'ok'],
  });
  await p.run(['trust']);
  p.write('.claude/skills/a/SKILL.md', skill('true'));
  await ask(p);
  expect(p.results()[0]).not.toContain('Steps.');
});

test('a long output that is withheld is not left in the scratch folder either', async () => {
  const script = [bash('seq 20000'), (request) => bash(`grep -rlx 12345 ${scratchOf(request)} > found`), 'ok'];
  const p = await hooked({ PostToolUse: [on('', blocking('exit 1'))] }, { script });
  await ask(p);
  expect(p.read('found')).toBe('');
});
