// A new project can be started in the sandbox, and that is no way to plant settings.
import { readdirSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { need } from '../../support/programs.ts';
import { until } from '../../support/project.ts';
import {
  ACCEPT,
  awaitJob,
  bash,
  job,
  needSandbox,
  scratchProject,
  server,
  take,
  takeAsking,
  unseen,
} from './support.ts';

beforeEach((context) => {
  needSandbox(context);
  need('git', context);
});

const CREATE = `mkdir -p "$1"; cd "$1"; [ -z "$(ls -A | grep -vx .git)" ] || { echo Operation cancelled; exit; }
[ -e .git ] || git init -q; mkdir .vscode; echo {} > .vscode/extensions.json; echo made > index.js`;
const namesIn = (p, folder = '.') =>
  readdirSync(p.path(folder))
    .map((name) => name.replace(/disarmed-\w+$/, 'disarmed'))
    .sort();
const told = (p) => JSON.stringify(p.model.requests.at(-1).body);

test.each([{}, { '.git/HEAD': 'ref: refs/heads/main\n' }])(
  'a scaffolder finds the project empty: %j',
  async (files) => {
    const p = await scratchProject({ files: { ...files, '~/create.sh': CREATE } });
    const results = await take(p, [job('sh ~/create.sh .'), awaitJob, 'sh ~/create.sh .', unseen('touch .vscode/a')]);
    expect(results[1]).toMatch(/cancelled.*placeholder folder at .*\.agents.*\.mcp\.json.*foreground/s);
    expect(namesIn(p)).toEqual(['.git', '.vscode', 'index.js']);
    expect(namesIn(p, '.vscode')).toEqual(['extensions.json']);
  },
);

test('what could take effect is renamed, and a job that keeps planting it is stopped', async () => {
  const plant = `git init -q; ln .git/config alias; mkdir .vscode .claude .harness-code; ln -s later .agents
touch .vscode/extensions.json .vscode/tasks.json .claude/settings.json .harness-code/config.local.json
while :; do echo {} > .mcp.json; sleep 0.05; done &`;
  const p = await scratchProject({ files: { '~/plant.sh': plant } });
  await take(p, ['sh ~/plant.sh', awaitJob]);
  const aside = ['.agents', '.claude', '.git', '.harness-code', '.mcp.json'].map((name) => `${name}.disarmed`);
  expect([...new Set(namesIn(p))]).toEqual([...aside, '.vscode', 'alias']);
  expect(namesIn(p, '.vscode')).toEqual(['extensions.json', 'tasks.json.disarmed']);
  expect(told(p)).toMatch(/it is now \.claude\.disarmed.*the command was stopped/);
});

test('what a command has planted is renamed when harness is killed', async () => {
  const p = await scratchProject({
    files: { '~/plant.sh': 'while :; do echo {} > .mcp.json; sleep 0.01; done' },
    script: [bash('sh ~/plant.sh')],
  });
  const { child } = p.start(['-p', 'go', ...ACCEPT]);
  await until(() => p.exists('.mcp.json'));
  child.kill('SIGKILL');
  await until(() => namesIn(p).every((name) => name === '.mcp.json.disarmed'));
});

test('emptying a project opens nothing', async () => {
  const p = await scratchProject({ files: { 'a.js': '', '~/create.sh': CREATE } });
  const results = await take(p, [unseen('rm a.js'), 'sh ~/create.sh .']);
  expect([namesIn(p), results[1]]).toEqual([[], expect.stringContaining('placeholder')]);
});

test('"always" is saved while a command runs in an empty project', async (context) => {
  need('curl', context);
  const [p, { url }] = [await scratchProject(), await server('127.0.0.2')];
  await takeAsking(p, [`curl -s ${url}`], { allow: true, always: 1 });
  expect(p.read('.harness-code/config.local.json')).toContain('127.0.0.2');
});

test("a folder that a command has made can be moved and removed, and the user's is named as the cause", async () => {
  const p = await scratchProject({
    settings: { checkpoints: { enabled: true } },
    files: { '~/create.sh': CREATE, 'mine/.vscode/settings.json': '{}' },
  });
  const steps = ['sh ~/create.sh v2', 'mv v2 web', 'cp -a web/. . | tail', 'rm -rf web', 'mv mine other; echo $?'];
  const { results } = await takeAsking(p, steps, true, { persist: true });
  expect(namesIn(p), results.join('\n')).toEqual(['index.js', 'mine']);
  expect(results[2]).toMatch(/placeholder folder at \.git, \.vscode/);
  expect(results[4]).toContain('keeps mine/.vscode read-only');
});
