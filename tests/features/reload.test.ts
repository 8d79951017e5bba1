// biome-ignore-all lint/suspicious/noTemplateCurlyInString: entries have variables of their own
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, project } from '../support/project.ts';
import { KEYS, readyTerminal, terminal } from '../support/terminal.ts';
import { open } from './open.ts';

test('/reload applies changed rules, and names what needs a restart', async () => {
  const read = call('Read', { file_path: 'x' });
  const p = await project({ files: { x: 'CONTENT' }, script: [read, 'ok', read, 'ok'] });
  const session = await open(p, { readSettingsFiles: true });
  for (const deny of [['Read(x)'], []]) {
    p.write('~/.harness-code/config.json', { permissions: { deny }, env: { A: 'b' } });
    await session.prompt('/reload');
    await session.prompt('go');
  }
  expect(p.results()).toEqual([expect.stringContaining('Refused'), expect.stringContaining('CONTENT')]);
  expect(session.warnings[0]).toBe('Changes to these settings need a restart: env.');
});

test("trust given in /reload turns allow rules on, and flags' files are not read again", async () => {
  const files = { 'servers.json': { mcpServers: {} }, 'given.json': {} };
  const p = await project({ files, script: [call('Bash', { command: 'touch made' }), 'Finished.'] });
  const t = await readyTerminal(p, ['--mcp-config', 'servers.json', '--settings', 'given.json']);
  for (const name of Object.keys(files)) rmSync(p.path(name));
  p.write('.claude/settings.json', { permissions: { allow: ['Bash(touch *)'] } });
  t.say('/reload');
  await t.sees('Trust it');
  t.type('Trust it');
  await t.loses('Not now');
  t.type(KEYS.enter);
  await t.sees('Reloaded.');
  t.say('go');
  await t.sees('Finished.');
  expect(p.exists('made')).toBe(true);
});

test('the trust question shows all that a file would bring in', async () => {
  const mcpServers = {
    a: { command: 'sh', args: ['-c', `token=1; ${'true; '.repeat(60)}touch LAST`], env: { NODE_OPTIONS: '-r ./x' } },
    b: { url: 'http://127.0.0.1:1/', headers: { 'X-Key': '${SOME_KEY}' } },
  };
  const p = await project({
    files: {
      'CLAUDE.md': '@.mcp.json',
      '.mcp.json': { mcpServers, note: 'see @~/private.md now' },
      '~/private.md': 'x',
    },
  });
  const t = terminal(p);
  await t.sees('Trust it');
  const shown = t.screen().replace(/\s/g, '');
  for (const part of ['token=1;', 'LAST', './x', '${SOME_KEY}', 'private.md']) expect(shown).toContain(part);
});

test('a command typed before the skills are read still completes', async () => {
  const p = await project({ files: { '~/.claude/commands/fix-issue.md': 'Mends one issue' } });
  const t = await readyTerminal(p);
  t.type('/fi');
  await t.sees('/fix-issue');
  expect(t.screen()).toContain('Mends one issue');
});

test('a fault in the set-up is told once, through /reload, /clear and repeated use', async () => {
  const p = await project({
    files: {
      '~/.harness-code/config.json': { modle: 'x', hooks: { Stop: [{ hooks: [{ type: 'command' }] }] } },
      '~/.claude/commands/tidy.md': '---\ncontext: fork\nagent: nobody\n---\nBODY',
    },
    script: ['a', 'One.', 'b', 'Two.', 'c', 'Three.'],
  });
  const t = await readyTerminal(p, [], { cols: 200, rows: 60 });
  const told = () => t.screen().match(/modle|The hook|agent nobody/g) ?? [];
  for (const [typed, shown] of [
    ['/tidy', /One\.[\s\S]*\ds/],
    ['/reload', 'Reloaded.'],
    ['/tidy', /Two\.[\s\S]*\ds/],
  ]) {
    t.say(typed);
    await t.sees(shown);
  }
  expect(told().sort()).toEqual(['The hook', 'agent nobody', 'modle']);
  t.say('/clear');
  await t.loses('Two.');
  t.say('/tidy');
  await t.sees('Three.');
  expect(told()).toEqual([]);
});
