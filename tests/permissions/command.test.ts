import { createSession } from 'harness-code';
import { expect, onTestFinished, test } from 'vitest';
import { project } from '../support/project.ts';
import { bash } from './helpers.ts';

const LOCAL = '.harness-code/config.local.json';
const slash = (p, args, ...flags) => p.run(['-p', `/permissions ${args}`, '--sandbox', 'off', ...flags]);
const denying = (...deny) => ({ permissions: { deny } });

test('/permissions lists the mode, and each rule with its source', async () => {
  const p = await project({ files: { '.claude/settings.json': denying('Read(.env)') } });
  const { stdout } = await slash(p, '', '--allowedTools', 'Bash(make)');
  expect(stdout).toMatch(/Mode +default/);
  expect(stdout).toMatch(/deny +Read\(\.env\) +\.claude\/settings\.json/);
  expect(stdout).toMatch(/allow +Bash\(make\) +this run/);
});

test('a rule that is added applies at once and is listed once, and one that is removed stops applying', async () => {
  const p = await project({ script: [bash('ls'), 'ok', bash('ls'), 'ok'] });
  const session = await createSession({
    ...p.options,
    readSettingsFiles: true,
    settings: { sandbox: { mode: 'off' } },
  });
  onTestFinished(() => session.close());
  for (const prompt of ['/permissions deny Bash(ls *)', '/permissions deny Bash(ls *)', 'go'])
    await session.prompt(prompt);
  expect(JSON.parse(p.read(LOCAL))).toMatchObject(denying('Bash(ls *)'));
  const events = [];
  const stop = session.subscribe((event) => events.push(event));
  await session.prompt('/permissions');
  stop();
  expect(JSON.stringify(events).match(/Bash\(ls \*\)/g)).toHaveLength(1);

  for (const prompt of ['/permissions remove Bash(ls *)', 'go']) await session.prompt(prompt);
  expect(JSON.parse(p.read(LOCAL))).toMatchObject(denying());
  expect(p.results().map((text) => text.startsWith('Refused'))).toEqual([true, false]);
});

test("removing a rule leaves Claude Code's file alone, and says that it is still there", async () => {
  const text = JSON.stringify(denying('Bash(a)'));
  const p = await project({ files: { '.claude/settings.json': text } });
  expect((await slash(p, 'remove Bash(a)')).stdout).toContain('still in .claude/settings.json');
  expect(p.read('.claude/settings.json')).toBe(text);
});

test.each([
  ['allow Bash(make', 'malformed'],
  ['allow *', 'too wide'],
  ['allow Write(a)', 'Edit(a)'],
  ['remove Bash(a)', 'no rule'],
  ['permit Bash', 'Use /permissions'],
])('/permissions %s fails, and saves nothing', async (args, message) => {
  const p = await project();
  const { status, stderr } = await slash(p, args);
  expect(status).not.toBe(0);
  expect(stderr).toContain(message);
  expect(p.exists(LOCAL)).toBe(false);
});

test.each([
  ['ls | wc', 'default', 'runs, because it only reads'],
  ['touch a', 'default', 'asks, because it runs a command'],
  ['touch a', 'auto', 'is judged, because it runs a command'],
  ['touch a', 'dontAsk', 'is refused, because it runs a command'],
  ['touch a; rm b', 'bypassPermissions', 'is refused, because the rule Bash(rm *) denies it'],
])('/permissions explain %s in %s mode says that it %s, and runs nothing', async (command, mode, said) => {
  const p = await project();
  const { stdout } = await slash(p, `explain ${command}`, '--permission-mode', mode, '--disallowedTools', 'Bash(rm *)');
  expect(stdout).toContain(`In ${mode} mode it ${said}.`);
  expect(p.exists('a')).toBe(false);
});
