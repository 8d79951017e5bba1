// The command is the real one. What it installs is a stand-in with no dependencies, so that no registry is needed.
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { need } from '../support/programs.ts';
import { endpoint, project, ROOT, until } from '../support/project.ts';
import { openPty } from '../support/pty.mjs';

const GLOBAL = '~/prefix/lib/node_modules/harness-code';

/** Harness lies in `folder`, and version 9.0.0 in a repository and a tarball. */
async function installed(context, folder = GLOBAL) {
  const p = await project({ files: { '~/origin/dist/new.js': '' } });
  const registry = await endpoint([], { routes: {} });
  onTestFinished(() => expect(registry.lookups).toEqual([]));
  const env = { ...p.cleanEnv, npm_config_registry: registry.url };
  const exec = (program, args, cwd = '~/origin') =>
    execFileSync(program, args, { cwd: p.path(cwd), env, encoding: 'utf8', stdio: 'pipe' }).trim();
  const git = (...args) => exec(need('git', context), ['-c', 'user.name=a', '-c', 'user.email=a@b', ...args]);
  const release = (version, name = 'harness-code') => {
    p.write('~/origin/package.json', { name, version });
    git('add', '--all');
    git('commit', '--message', version);
    return git('rev-parse', 'HEAD');
  };
  const pack = () => p.path(`~/${exec('npm', ['pack', './origin', '--no-update-notifier'], '~/')}`);
  const main = p.path(`${folder}/dist/main.js`);
  const place = () =>
    cpSync(join(ROOT, 'dist'), p.path(`${folder}/dist`), { recursive: true, filter: (path) => !/library$/.test(path) });
  git('init');
  const commit = release('9.0.0');
  if (folder.includes('node_modules')) place();
  return Object.assign(p, {
    git,
    release,
    pack,
    place,
    main,
    commit,
    url: `git+file://${p.path('~/origin')}`,
    record: (source, revision) => p.write(`${folder}/dist/source.json`, { version: 1, source, revision }),
    update: (...args) => p.run(['update', ...args], { main, env, unconfigured: true }),
    version: () => JSON.parse(p.read(`${folder}/package.json`)).version,
  });
}

const failing = (text, status = 1) => ({ status, stderr: expect.stringContaining(text) });

test('it sees a new commit, installs it in the same prefix, and knows what it installed', async (context) => {
  const p = await installed(context);
  p.record(p.url, p.commit);
  expect((await p.update('--check')).stdout).toContain('Up to date');
  p.release('9.1.0');
  expect((await p.update('--check')).stdout).toContain('has another version');
  expect((await p.update()).stdout).toContain(`Installed harness 9.1.0 from ${p.url}.`);
  p.place();
  expect((await p.update('--check')).stdout).toContain('Up to date');
});

test('a branch whose name only ends like the one that is followed is not taken for it', async (context) => {
  const p = await installed(context);
  p.git('branch', 'stable');
  p.record(`${p.url}#stable`, p.commit);
  p.release('9.1.0');
  p.git('branch', 'backport/stable');
  p.git('tag', '--annotate', '--message', 'next', 'next/stable');
  expect((await p.update('--check')).stdout).toContain('Up to date');

  p.record(`${p.url}#next/stable`, p.git('rev-parse', 'HEAD'));
  expect((await p.update('--check')).stdout).toContain('Up to date');
});

test('with no record it says so, and takes a source that is no name in a registry', async (context) => {
  const p = await installed(context);
  expect(await p.update()).toMatchObject(failing('harness update --from SOURCE'));
  for (const source of ['harness-code', 'npm:harness-code@1', `${p.model.url}/harness-code/-/harness-code-1.0.0.tgz`])
    expect((await p.update('--from', source)).stderr).toContain('harness is in no registry');
  expect((await p.update('the', 'readme')).stderr).toContain('quote them');
  expect(await p.update('--from', p.pack())).toMatchObject({ status: 0 });
  expect(p.version()).toBe('9.0.0');
});

test('a source that is gone, or is another package, leaves harness as it was', async (context) => {
  const p = await installed(context);
  p.record(`file:${p.path('gone.tgz')}`);
  expect(await p.update()).toMatchObject(failing('gone.tgz is not there'));
  p.release('1.0.0', 'other');
  expect(await p.update('--from', p.pack())).toMatchObject(failing('is not harness'));
  expect([p.exists(p.main), p.exists(`${GLOBAL}/../other`)]).toEqual([true, false]);
});

test("a project's dependency follows the branch in its package.json, unless npm is not its manager", async (context) => {
  const p = await installed(context, '~/app/node_modules/harness-code');
  p.git('branch', 'stable');
  p.release('9.1.0');
  const manifest = { devDependencies: { 'harness-code': `${p.url}#stable` } };
  p.write('~/app/package.json', manifest);
  expect(await p.update()).toMatchObject({ status: 0 });
  expect([p.version(), JSON.parse(p.read('~/app/package.json'))]).toEqual(['9.0.0', manifest]);
  p.place();
  p.git('branch', '--force', 'stable');
  expect((await p.update()).stdout).toContain('9.1.0');
  p.place();
  p.write('~/app/yarn.lock', '');
  expect(await p.update()).toMatchObject(failing('Update it in the way that it was installed'));
});

test('a checkout is pulled and built, but not over changes of its own', async (context) => {
  const p = await installed(context, '~/clone');
  p.write('~/origin/scripts/ready.mjs', "import fs from 'node:fs'; fs.copyFileSync('package.json', 'built');");
  p.release('9.1.0');
  p.git('clone', '.', '../clone');
  p.place();
  p.release('9.2.0');
  expect((await p.update('--check')).stdout).toContain('has another version');
  expect(await p.update()).toMatchObject({ status: 0 });
  expect(p.read('~/clone/built')).toContain('9.2.0');
  p.release('9.3.0');
  p.write('~/clone/package.json', { version: 'mine' });
  expect(await p.update()).toMatchObject(failing('git failed'));
  expect(p.version()).toBe('mine');
});

test('the terminal asks the source for a newer version only when the settings say so', async (context) => {
  const p = await installed(context);
  p.record(p.url, 'an older commit');
  const env = { ...p.cleanEnv, ...p.modelEnv, GIT_TRACE: p.path('~/trace') };
  const open = (...args) => {
    const terminal = openPty([process.execPath, p.main, ...args], { cwd: p.cwd, env, cols: 200 });
    onTestFinished(() => terminal.child.kill('SIGKILL'));
    return terminal;
  };
  const hasAsked = () => p.exists('~/trace') && p.read('~/trace').includes('ls-remote');
  p.model.add('The answer.');
  const plain = open('go');
  await until(() => plain.all().includes('The answer.'));
  expect(hasAsked()).toBe(false);
  const checking = open('--settings', '{"checkForUpdates":true}');
  await until(() => checking.all().includes('/update installs it.'));
  expect(hasAsked()).toBe(true);
});
