import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { call } from '../../support/project.ts';
import { ACCEPT, needSandbox, scratchFolder, scratchProject, take, takeAsking } from './support.ts';

beforeEach((context) => needSandbox(context));

test('the file tools and commands see one /tmp, which is not the machine’s', async () => {
  const folder = `/tmp/${randomUUID()}`;
  const results = await take(await scratchProject(), [
    call('Write', { file_path: `${folder}/a.sh`, content: `echo made > ${folder}/b.txt` }),
    `sh ${folder}/a.sh`,
    call('Read', { file_path: `${folder}/b.txt` }),
    call('Edit', { file_path: `${folder}/b.txt`, old_string: 'made', new_string: 'edited' }),
    call('Grep', { pattern: 'edited', path: '/tmp' }),
    `cat ${folder}/b.txt`,
  ]);
  expect(results.slice(2)).toEqual([
    expect.stringContaining('made'),
    expect.any(String),
    expect.stringContaining('b.txt'),
    'edited',
  ]);
  expect(existsSync(folder)).toBe(false);
});

test("a file of the user's in /tmp is still theirs, before and after a command has read it", async () => {
  const path = `${scratchFolder('/tmp')}/shot.txt`;
  writeFileSync(path, 'theirs');
  const { asked, results } = await takeAsking(
    await scratchProject(),
    [`cat ${path}`, call('Read', { file_path: path })],
    true,
  );
  expect([asked.length, results]).toEqual([2, ['theirs', expect.stringContaining('theirs')]]);
});

test('the model is told once that it is confined, and not where it is not', async () => {
  const told = async (args) => {
    const p = await scratchProject({ settings: { sandbox: { allowedDomains: ['docs.example.com'] } } });
    await take(p, ['touch a'], { args });
    return JSON.stringify(p.model.requests.at(-1).body).match(
      /Mode: \w+\. Commands run in a sandbox.*?docs.example.com/g,
    );
  };
  expect([await told(ACCEPT), await told(['--dangerously-skip-permissions'])]).toEqual([[expect.any(String)], null]);
});

test('/sandbox shows the user the mode and the limits', async () => {
  const p = await scratchProject({ settings: { sandbox: { allowedPorts: [5432] } } });
  const { stdout } = await p.run(['-p', '/sandbox', ...ACCEPT]);
  expect(stdout).toMatch(/Mode +acceptEdits\nConfined +Every command.*Your ports +5432; others are blocked/s);
});

async function withPlugin(script) {
  const p = await scratchProject({
    files: {
      '~/loop/.claude-plugin/plugin.json': { name: 'loop' },
      '~/loop/commands/start.md': `---\nallowed-tools: ["Bash(\${CLAUDE_PLUGIN_ROOT}/setup.sh:*)"]\n---\n\`\`\`!\n"\${CLAUDE_PLUGIN_ROOT}/setup.sh" $ARGUMENTS\n\`\`\`\nGo on.`,
      '~/loop/setup.sh': `#!/bin/sh\nmkdir -p .claude\n${script}\n`,
    },
  });
  chmodSync(p.path('~/loop/setup.sh'), 0o755);
  p.model.add('Over.');
  return { p, ...(await p.run(['-p', '/loop:start fix it', '--plugin-dir', p.path('~/loop'), ...ACCEPT])) };
}

test("a plugin's own script keeps its state in .claude", async () => {
  const { p } = await withPlugin('echo "$*" > .claude/loop.local.md');
  expect([readdirSync(p.path('.claude')), p.read('.claude/loop.local.md')]).toEqual([['loop.local.md'], 'fix it\n']);
});

test('it can write no settings there, and the user is told that it failed', async () => {
  const { p, stderr } = await withPlugin('echo {} > .claude/settings.json');
  expect([p.exists('.claude'), stderr]).toEqual([false, expect.stringContaining('The script of loop:start failed')]);
});
