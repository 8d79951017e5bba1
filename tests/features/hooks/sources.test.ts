import { createSession } from 'harness-code';
import { expect, test } from 'vitest';
import { USER_HOOKS } from '../../../src/plugin/services/hooks.ts';
import { project } from '../../support/project.ts';
import { hooked, on } from './support.ts';

const atPrompt = (...hooks) => ({ UserPromptSubmit: [on('', ...hooks)] });

test("until it is trusted, a project can neither add hooks nor switch off the user's", async () => {
  const p = await hooked(atPrompt('echo USERS'), {
    files: { '.claude/settings.json': { hooks: atPrompt('echo PROJECTS'), disableAllHooks: true } },
    script: ['ok', 'ok', 'ok'],
  });
  await p.run(['-p', 'go']);
  await p.run(['-p', 'go', '--trust']);
  await p.run(['-p', 'go', '--trust', '--settings', '{"disableAllHooks":false}']);
  expect(p.model.requests.map(({ said }) => said.match(/USERS|PROJECTS/g))).toEqual([
    ['USERS'],
    null,
    ['USERS', 'PROJECTS'],
  ]);
});

test('broken entries are named at the start, in /hooks and by the doctor, and the rest run', async () => {
  const p = await hooked(
    {
      SessionStart: [on('', { type: 'magic' }, { type: 'command' }, null, 'echo WORKS')],
      PreCompat: [],
      PostToolUse: [on('(', 'true'), { command: 'true' }, on('Edit', '"$CLAUDE_PROJECT_DIR"/guard.sh')],
    },
    { script: ['ok'], aside: 'ok', files: { 'guard.sh': '' } },
  );
  const { stderr } = await p.run(['-p', 'go']);
  expect(p.model.requests[0].said).toContain('WORKS');
  const [listing, doctor] = [(await p.run(['hooks'])).stdout, (await p.run(['doctor'])).stdout];
  for (const text of [stderr, listing, doctor]) {
    for (const fault of [
      '"type" must be',
      '"command" is missing',
      'hooks[2]',
      'Did you mean PreCompact?',
      'Invalid regular',
      'PostToolUse[1]',
    ])
      expect(text).toContain(fault);
  }
  expect(listing).toMatch(/~\/.claude\/settings.json\nSessionStart +echo WORKS/);
  expect(doctor).toContain('guard.sh, which is not executable');
});

test('a file with a byte-order mark, CRLF and comments works, and /reload takes up a change', async () => {
  const p = await project({ script: ['ok', 'ok'] });
  const session = await createSession({ ...p.options, readSettingsFiles: true });
  await session.prompt('go');
  const text = `\ufeff// mine\r\n${JSON.stringify({ hooks: atPrompt('echo ADDED') })}\r\n`;
  p.write('~/.claude/settings.json', Buffer.from(text, 'utf16le'));
  await session.prompt('/reload');
  await session.prompt('more');
  await session.close();
  expect(p.model.requests[1].said).toContain('ADDED');
});

test('plugins and skills bring hooks with their own variables, and the inventory shows no arguments', async () => {
  const hooks = atPrompt('echo "FROM-$(basename "$CLAUDE_PLUGIN_ROOT")"');
  const files = Object.fromEntries(
    ['a', 'b'].flatMap((name) => [
      [`~/${name}/.claude-plugin/plugin.json`, { name }],
      [`~/${name}/hooks/hooks.json`, { hooks }],
    ]),
  );
  const p = await project({ script: ['ok', 'ok', 'ok'], files });
  let context = null;
  const load = (given) => {
    context = given;
  };
  const settings = { pluginDirs: [p.path('~/a'), p.path('~/b')] };
  const session = await createSession({ ...p.options, settings, extensions: [{ name: 'supplier', load }] });
  await session.prompt('first');
  const remove = context.service(USER_HOOKS).add('skill c', hooks, { CLAUDE_PLUGIN_ROOT: 'c' });
  context.service(USER_HOOKS).add('skill d', atPrompt({ command: 'echo FROM-d', once: true }));
  await session.prompt('second');
  remove();
  await session.prompt('third');
  const inventory = (await context.catalogue.inventory()).filter(({ kind }) => kind === 'hook');
  await session.close();
  expect(p.model.requests.map(({ said }) => said.match(/(?<=FROM-)\w/g).join(''))).toEqual(['ab', 'abcd', 'ab']);
  expect(inventory.map(({ source }) => source)).toEqual(['plugin a', 'plugin b', 'skill d']);
  expect(JSON.stringify(inventory)).not.toContain('FROM');
});

test('an event that only Claude Code has is listed, but a misspelt one is warned of at the start', async () => {
  const p = await hooked({ TeammateIdle: [on('', 'true')], Stopp: [on('', 'true')] }, { script: ['ok'] });
  const { stderr } = await p.run(['-p', 'go']);
  expect(stderr).toContain('Stopp');
  expect(stderr).not.toContain('TeammateIdle');
  expect((await p.run(['hooks'])).stdout).toContain('TeammateIdle');
});
