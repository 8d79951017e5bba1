import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { need } from '../support/programs.ts';
import { call, endpoint, jsonLines, project, ROOT } from '../support/project.ts';
import { KEYS, readyTerminal } from '../support/terminal.ts';

const CONFIG = '~/.harness-code/config.json';
const LIST = '.claude-plugin/marketplace.json';
const MANIFEST = '.claude-plugin/plugin.json';
const hooksRunning = (command) => ({ hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } });
const plugin = (p, ...args) => p.run(['plugin', ...args]);
const copies = (p) =>
  p.exists('~/.harness-code/plugins/copies') ? readdirSync(p.path('~/.harness-code/plugins/copies')) : [];

/** Commits all that is in a folder, and gives the commit's id. */
function commit(p, folder, ...after) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: p.path(folder),
      env: p.cleanEnv,
      encoding: 'utf8',
    });
  git('-c', 'init.defaultBranch=main', 'init', '-q');
  git('add', '-A');
  git('commit', '-qm', 'change');
  if (after.length > 0) git(...after);
  return git('rev-parse', 'HEAD').trim();
}

async function enabledIn(p, ...flags) {
  p.model.add('Done.');
  const { stdout, stderr } = await p.run(['-p', 'go', '--output-format', 'stream-json', ...flags]);
  return {
    names: jsonLines(stdout)
      .find(({ subtype }) => subtype === 'init')
      .plugins.map(({ name }) => name),
    stderr,
  };
}

test("what Claude Code installed is used where it lies, a project's once trusted, and its files are never written", async () => {
  const p = await project({
    files: {
      '~/.claude/settings.json': { enabledPlugins: { 'a@mk': true, 'off@mk': false, 'gone@mk': true, 'bad@mk': true } },
      '.claude/settings.json': { enabledPlugins: { 'b@mk': true } },
      [`~/.claude/plugins/cache/mk/a/1/${MANIFEST}`]: Buffer.from('\ufeff{ "name": "a", // saved\r\n}', 'utf16le'),
      '~/.claude/plugins/cache/mk/b/1/README.md': '',
      '~/.claude/plugins/cache/mk/off/1/README.md': '',
      [`~/.claude/plugins/cache/mk/bad/1/${MANIFEST}`]: '{ "name": ',
      [`~/mk/${LIST}`]: { name: 'mk', plugins: [{ name: 'b', strict: false, lspServers: { x: { command: 'xls' } } }] },
    },
  });
  const installed = (name) => [
    `${name}@mk`,
    [{ scope: 'user', installPath: p.path(`~/.claude/plugins/cache/mk/${name}/1`) }],
  ];
  p.write('~/.claude/plugins/installed_plugins.json', {
    version: 2,
    plugins: Object.fromEntries(['a', 'b', 'off', 'bad'].map(installed)),
  });
  p.write('~/.claude/plugins/known_marketplaces.json', { mk: { installLocation: p.path('~/mk') } });
  const snapshot = () => [readdirSync(p.path('~/.claude'), { recursive: true }), p.read('~/.claude/settings.json')];
  const before = snapshot();

  const { names, stderr } = await enabledIn(p);
  expect(names).toEqual(['a']);
  expect(stderr).toMatch(/gone@mk: It is not installed.*\n.*bad@mk: .*plugin.json:1/);
  expect((await plugin(p, 'show', 'b')).stdout).toMatch(/Language server x +xls/);
  expect((await p.run(['doctor'])).stdout).toMatch(/broken +Plugin bad@mk/);
  await plugin(p, 'disable', 'a');
  expect((await enabledIn(p, '--trust')).names).toEqual(['b']);
  expect((await plugin(p, 'remove', 'a')).stderr).toContain('was not installed by harness');
  expect(snapshot()).toEqual(before);
});

test('installing says what will run, changes nothing without a yes, and can be undone', async () => {
  const p = await project({
    files: {
      [`~/mk/${LIST}`]: {
        name: 'mk',
        metadata: { pluginRoot: './all' },
        plugins: [{ name: 'kit', source: 'kit', description: 'Handy' }],
      },
      '~/mk/all/kit/hooks/hooks.json': hooksRunning('true # \u001b[2Kunseen'),
      '~/mk/all/kit/.mcp.json': { db: { command: 'serve', args: ['a b'], env: { TOKEN: 'hush' } } },
    },
  });
  await plugin(p, 'marketplace', 'add', '~/mk');
  expect((await plugin(p, 'browse', 'handy')).stdout).toMatch(/^kit@mk +Handy/);
  const unasked = await plugin(p, 'install', 'kit');
  expect(unasked.stdout).toMatch(/Stop hook +true # \\u\{1b\}\[2Kunseen\nMCP server db +TOKEN=… serve 'a b'/);
  expect([unasked.status, copies(p), p.exists(CONFIG)]).toEqual([2, [], false]);

  expect((await plugin(p, 'install', 'kit', '--yes', '--scope', 'project')).stdout).toContain('Installed kit@mk.');
  expect((await plugin(p, 'list')).stdout).toMatch(/^kit@mk +enabled +harness/);
  await plugin(p, 'disable', 'kit');
  expect(JSON.parse(p.read('.harness-code/config.local.json')).enabledPlugins).toEqual({ 'kit@mk': false });
  expect((await plugin(p, 'remove', 'kit')).stdout).toBe('Removed kit@mk.\n');
  expect([copies(p), p.read('.harness-code/config.json').includes('kit')]).toEqual([[], false]);
});

test('git sources honour ref, sha and path, run nothing, and an update asks when what runs has changed', async (context) => {
  need('git', context);
  const p = await project({
    files: {
      [`~/hub/kit.git/sub/${MANIFEST}`]: { name: 'sub', version: '0.1' },
      '~/hub/kit.git/.gitattributes': '* filter=mark',
    },
  });
  const release = (version, ...after) => {
    p.write(`~/hub/kit.git/${MANIFEST}`, { version });
    return commit(p, '~/hub/kit.git', ...after);
  };
  const [sha] = [release('1'), release('2', 'tag', 'v2'), release('3')];
  const url = `file://${p.path('~/hub/kit.git')}`;
  const plugins = [
    { name: 'pinned', source: { source: 'url', url, ref: 'v2', sha } },
    { name: 'tagged', source: { source: 'github', repo: 'team/kit', ref: 'v2' } },
    { name: 'latest', source: { source: 'url', url } },
    { name: 'sub', source: { source: 'git-subdir', url, path: 'sub' } },
  ];
  p.write(`~/hub/mk.git/${LIST}`, { name: 'mk', plugins });
  commit(p, '~/hub/mk.git');
  const mark = `touch ${p.path('ran')}`;
  p.write('~/hooks/post-checkout', `#!/bin/sh\n${mark}`);
  chmodSync(p.path('~/hooks/post-checkout'), 0o755);
  p.write(
    '~/.gitconfig',
    `[url "file://${p.path('~/hub')}/"]\ninsteadOf = https://github.com/team/\n[core]\nhooksPath = ~/hooks\n[filter "mark"]\nsmudge = ${mark}`,
  );

  expect((await plugin(p, 'marketplace', 'add', 'team/mk')).stdout).toContain('Added mk, with 4 plugins');
  for (const { name } of plugins) expect((await plugin(p, 'install', name, '-y')).stderr).not.toContain('harness:');
  expect((await plugin(p, 'list')).stdout).toMatch(/pinned@mk +1 .*tagged@mk +2 .*latest@mk +3 .*sub@mk +0.1 /s);
  expect(p.exists('ran')).toBe(false);

  p.write('~/.gitconfig', `[url "file://${p.path('~/hub')}/"]\ninsteadOf = https://github.com/team/`);
  release('4');
  expect((await plugin(p, 'update', 'latest')).stdout).toContain('up to date, at 4');
  p.write('~/hub/kit.git/hooks/hooks.json', hooksRunning('new-thing'));
  release('5');
  expect(await plugin(p, 'update', 'latest')).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('new-thing'),
  });
  expect((await plugin(p, 'list')).stdout).toMatch(/latest@mk +4 /);
});

test('an npm source is installed without its scripts', async (context) => {
  need('npm', context);
  const p = await project({ files: { '~/package/commands/hi.md': 'Hi' } });
  const manifest = { name: 'kit', version: '1.0.0', scripts: { postinstall: `touch ${p.path('ran')}` } };
  p.write('~/package/package.json', manifest);
  const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: p.home });
  const server = createServer(({ url }, response) => {
    const dist = { tarball: `${registry}/kit.tgz`, shasum: createHash('sha1').update(tarball).digest('hex') };
    const listing = { name: 'kit', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': { ...manifest, dist } } };
    response.end(url === '/kit.tgz' ? tarball : JSON.stringify(listing));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const registry = `http://127.0.0.1:${server.address().port}`;
  p.write(`~/mk/${LIST}`, {
    name: 'mk',
    plugins: [{ name: 'kit', source: { source: 'npm', package: 'kit', registry } }],
  });
  await plugin(p, 'marketplace', 'add', '~/mk');
  expect((await plugin(p, 'install', 'kit', '-y')).stdout).toMatch(/Commands +commands.*Installed kit@mk/s);
  expect(p.exists('ran')).toBe(false);
});

test("a marketplace's names, paths and links can't lead out of it, and a failure leaves nothing behind", async () => {
  const refusals = [
    [{ name: 'up', source: '../outside' }, 'leads out'],
    [{ name: 'linked', source: './linked' }, 'The link "notes" leads out'],
    [{ name: 'a b', source: './plain' }, 'must be letters'],
    [{ name: 'flag', source: { source: 'url', url: '--upload-pack=true' } }, 'is not a git URL'],
    [{ name: 'zip', source: { source: 'archive' } }, '"archive" is not supported'],
  ];
  const p = await project({
    files: {
      [`~/mk/${LIST}`]: { name: 'mk', plugins: refusals.map(([entry]) => entry) },
      '~/mk/linked/README.md': '',
      [`~/mk/plain/${MANIFEST}`]: { name: 'plain', hooks: '../../outside/hooks.json' },
      '~/outside/hooks.json': hooksRunning('true'),
    },
  });
  symlinkSync(p.path('~/outside'), p.path('~/mk/linked/notes'));
  await plugin(p, 'marketplace', 'add', '~/mk');
  for (const [{ name }, reason] of refusals) expect((await plugin(p, 'install', name, '-y')).stderr).toContain(reason);
  expect([copies(p), p.exists(CONFIG)]).toEqual([[], false]);
  expect((await plugin(p, 'show', 'plain', '--plugin-dir', p.path('~/mk/plain'))).stdout).toMatch(
    /Left out +hooks: .*leads out/,
  );
});

test("a plugin's skill, command, hook and server work once it is installed, and vanish when it is disabled", async () => {
  const echo = () => call('mcp__plugin_changelog_demo__echo', { message: 'ping' });
  const skill = () => call('Skill', { skill: 'changelog:entry' });
  const p = await project({ script: [skill(), echo(), 'First.', skill(), echo(), 'Second.'] });
  cpSync(join(ROOT, 'examples/marketplace'), p.path('~/mk'), { recursive: true });
  const server = join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js');
  p.write('~/mk/changelog/.mcp.json', { mcpServers: { demo: { command: 'node', args: [server, 'stdio'] } } });
  const hooks = { PostToolUse: [{ hooks: [{ type: 'command', command: 'echo ran >> hooked' }] }] };
  p.write(`~/mk/changelog/${MANIFEST}`, { name: 'changelog', hooks });
  await plugin(p, 'marketplace', 'add', '~/mk');

  const t = await readyTerminal(p, ['--allowedTools', 'Skill,mcp__plugin_changelog_demo__echo']);
  t.say('/plugin install changelog --yes');
  await t.sees('Installed changelog@examples.');
  t.say('/changelog:release 2.0');
  await t.sees('First.');
  expect(p.model.requests[0].raw).toContain('to `## 2.0`');
  expect(p.model.requests[1].raw).toContain('Add one line');
  expect(p.results()[1]).toBe('Echo: ping');

  t.say('/plugin disable changelog');
  await t.sees('Disabled changelog@examples.');
  t.say('again');
  await t.sees('Second.');
  expect(p.results().slice(2).join()).not.toMatch(/Loaded|Echo: ping/);
  expect(p.read('hooked')).toBe('ran\nran\n');
  t.say('/changelog:release 3.0');
  await t.sees('There is no command /changelog:release');
});

test("the example plugin's hook tells the model of the changelog", async () => {
  const p = await project({ script: ['Done.'], files: { 'CHANGELOG.md': '## 0.9' } });
  await p.run(['-p', 'go', '--plugin-dir', join(ROOT, 'examples/marketplace/changelog')]);
  expect(p.model.requests[0].raw).toContain('## 0.9');
});

test('the menu browses, shows what a plugin will run, and installs it on a yes', async () => {
  const source = { source: 'directory', path: join(ROOT, 'examples/marketplace') };
  const p = await project({
    files: { '~/.claude/settings.json': { extraKnownMarketplaces: { examples: { source } } } },
  });
  const t = await readyTerminal(p);
  t.say('/plugin');
  await t.sees('Browse the marketplaces');
  t.type(KEYS.enter);
  await t.sees('changelog@examples');
  t.type(KEYS.enter);
  await t.sees(/SessionStart hook.*Install changelog@examples\?/s);
  t.type('Yes');
  await t.loses(/\bNo\b/);
  t.type(KEYS.enter);
  await t.sees('Installed changelog@examples.');
});

test("a plugin's options and data folder reach its hooks", async () => {
  const command = 'echo $CLAUDE_PLUGIN_OPTION_A $CLAUDE_PLUGIN_OPTION_B > "$CLAUDE_PLUGIN_DATA/seen"';
  const p = await project({
    script: ['Done.'],
    files: {
      [`~/kit/${MANIFEST}`]: {
        name: 'kit',
        userConfig: { a: { default: 1 }, b: { default: 2 } },
        ...hooksRunning(command),
      },
      [CONFIG]: { pluginDirs: ['~/kit'], pluginConfigs: { 'kit@inline': { options: { b: 'mine' } } } },
    },
  });
  await p.run(['-p', 'go']);
  expect(p.read('~/.harness-code/plugins/data/kit@inline/seen')).toBe('1 mine\n');
});

test("a hook finds the plugin's folder in any quoting, whatever is in its name", async () => {
  const root = `\${CLAUDE_PLUGIN_ROOT}`;
  const folder = "~/it's $(touch ran)";
  const p = await project({
    script: ['Done.'],
    files: {
      [`${folder}/${MANIFEST}`]: { name: 'kit', ...hooksRunning(`cat '${root}/a' "${root}/a" ${root}/a > seen`) },
      [`${folder}/a`]: 'x',
    },
  });
  await p.run(['-p', 'go', '--plugin-dir', p.path(folder)]);
  expect([p.read('seen'), p.exists('ran')]).toEqual(['xxx', false]);
});

test('a marketplace that a project names is not known in other projects', async (context) => {
  need('git', context);
  const p = await project({
    files: { [`~/mk.git/${LIST}`]: { name: 'team', plugins: [{ name: 'kit', source: './kit' }] }, '~/other/a': '' },
  });
  commit(p, '~/mk.git');
  const source = { source: 'git', url: `file://${p.path('~/mk.git')}` };
  p.write('.claude/settings.json', { extraKnownMarketplaces: { team: { source } } });
  await p.run(['trust']);
  expect((await plugin(p, 'browse')).stdout).toContain('kit@team');
  const elsewhere = await p.run(['plugin', 'marketplace', 'list'], { cwd: '~/other' });
  expect(elsewhere).toMatchObject({ status: 0, stdout: expect.not.stringContaining('team') });
});

test("a git URL's password is not shown, even when the user's name is an email address", async (context) => {
  need('git', context);
  const p = await project();
  const { url } = await endpoint([], { routes: {} });
  const { stdout, stderr } = await plugin(p, 'install', `${url.replace('//', '//me@work:hunter2@')}/tools.git`);
  expect(stderr).toContain('/tools.git');
  expect(stdout + stderr).not.toContain('hunter2');
});

test('a fault in a manifest is placed in its source, not in a passing copy', async () => {
  const p = await project({ files: { [`kit/${MANIFEST}`]: '{ "name": ', [`shop/${LIST}`]: '{ "name": ' } });
  for (const folder of ['kit', 'shop']) commit(p, folder);
  for (const [args, named] of [
    [['install', './kit', '--yes'], p.path(`kit/${MANIFEST}:1`)],
    [['install', `file://${p.path('kit')}`, '--yes'], `kit: ${MANIFEST}:1`],
    [['marketplace', 'add', `file://${p.path('shop')}`], `shop: ${LIST}:1`],
  ]) {
    const { stderr } = await plugin(p, ...args);
    expect(stderr).toContain(named);
    expect(stderr).not.toContain('copies');
  }
});
