import { expect, test } from 'vitest';
import { hashOf } from '../../src/util/hash.ts';
import { need } from '../support/programs.ts';
import { BYPASS, call, project } from '../support/project.ts';
import { expectFailure, load, SHARED, USER } from './helpers.ts';

const CLAUDE = '~/.claude/settings.json';
const ON = { sandbox: { enabled: true, allowUnsandboxedCommands: false } };

test.runIf(process.platform === 'linux')('a sandbox with no way out confines even a bypass', async (context) => {
  need('bwrap', context);
  const script = [call('Bash', { command: 'touch inside ~/outside' }), 'Done.'];
  const p = await project({ script, files: { [CLAUDE]: ON } });
  expect(await p.run(['-p', 'go', BYPASS])).toMatchObject({ status: 0 });
  expect([p.exists('inside'), p.exists('~/outside')]).toEqual([true, false]);
});

test.each([
  ['always', { [USER]: ON }],
  ['always', { '.claude/settings.json': ON }],
  ['auto', { [CLAUDE]: ON, [USER]: { sandbox: { mode: 'auto' } } }],
  [undefined, { [CLAUDE]: { sandbox: { enabled: true } } }],
  [undefined, { [CLAUDE]: { sandbox: { mode: 'off' } } }],
])('the mode is %s with %j', async (mode, files) => {
  const { settings, warnings } = await load(await project({ files }), { trust: true });
  expect([settings.sandbox.mode, warnings]).toEqual([mode, []]);
});

const limited = (filesystem, more) => ({ sandbox: { filesystem, ...more } });

test('the paths of all files add up, each from its own place', async () => {
  const p = await project({
    files: {
      [CLAUDE]: limited({ denyRead: ['~/.kube/', '.env'], allowWrite: ['/opt/out', 'plans'] }),
      [USER]: limited(
        { denyWrite: ['//srv/*.db', '.'] },
        { credentials: { files: [{ path: '~/token', mode: 'mask' }] } },
      ),
      '.claude/settings.json': limited({ denyWrite: ['./golden/**'], allowRead: ['.'] }),
    },
  });
  const { sandboxPaths } = await load(p, { trust: true, extra: JSON.stringify(limited({ denyRead: ['given'] })) });
  expect(sandboxPaths).toEqual({
    denyRead: ['~/.kube', '~/.claude/.env', '.env', '~/token', 'given'].map(p.path),
    allowRead: [p.cwd],
    denyWrite: ['golden/**', '/srv/*.db', '~/.harness-code'].map(p.path),
    allowWrite: ['/opt/out', p.path('~/.claude/plans')],
  });
});

test.each(['.claude/settings.json', SHARED])(
  'in %s, what confines more needs no trust, and what opens does',
  async (file) => {
    const limits = { ...ON.sandbox, autoAllowBashIfSandboxed: false, network: { deniedDomains: ['b.test'] } };
    const p = await project({ files: { [file]: limited({ denyRead: ['a'] }, limits) } });
    expect((await load(p)).trusted).toBe(true);
    p.write(
      file,
      limited({ denyRead: ['a'], allowRead: ['a/b'], allowWrite: ['/opt'] }, { ...limits, excludedCommands: ['x'] }),
    );
    const { settings, sandboxPaths, trusted } = await load(p);
    expect([trusted, sandboxPaths]).toEqual([
      false,
      { denyRead: [p.path('a')], allowRead: [], denyWrite: [], allowWrite: [] },
    ]);
    expect(settings.sandbox).toEqual({
      mode: 'always',
      autoAllowBashIfSandboxed: false,
      deniedDomains: ['b.test'],
      filesystem: { denyRead: ['a'] },
    });
    await p.run(['trust']);
    expect((await load(p)).sandboxPaths).toMatchObject({ allowRead: [p.path('a/b')], allowWrite: ['/opt'] });
  },
);

test('trust that the first release stored holds for what it covered, and not for the paths that it ignored', async () => {
  const file = '.claude/settings.json';
  const own = { autoAllowBashIfSandboxed: false, excludedCommands: ['y'] };
  const p = await project({
    files: { [file]: limited({ allowWrite: ['/opt'] }, { excludedCommands: ['x'] }), [SHARED]: { sandbox: own } },
  });
  const parts = [
    [file, 'sandbox', { allowedDomains: [], excludedCommands: ['x'] }],
    [SHARED, 'sandbox', own],
  ].map((part) => hashOf(JSON.stringify(part)));
  p.write(`~/.harness-code/trust/${hashOf(p.cwd)}.json`, { version: 1, folder: p.cwd, parts });
  const { settings, waiting } = await load(p);
  expect([settings.sandbox.excludedCommands, waiting.map(({ key }) => key)]).toEqual([
    ['x', 'y'],
    ['sandbox.allowWrite'],
  ]);
});

test.each([
  [{ network: { httpProxyPort: 8080, allowedDomains: ['a.test'] } }, 'network.httpProxyPort'],
  [{ credentials: { envVars: [{ name: 'PLAIN', mode: 'deny' }] } }, 'credentials.envVars'],
  [{ filesystem: { denyExecute: ['/bin'] } }, 'filesystem.denyExecute'],
])('%j, which the sandbox lacks, stops the run once any file asks for the sandbox', async (sandbox, key) => {
  const p = await project({ files: { [CLAUDE]: { sandbox } } });
  expect((await load(p)).warnings).toEqual([expect.stringContaining(key)]);
  p.write('.claude/settings.local.json', { sandbox: { enabled: true } });
  await expect(load(p)).rejects.toThrow(new RegExp(`settings.json:\\d+: "sandbox.${key}" is a limit`));
});

test('a bypass does not get round sandbox.enabled, at the start or later', async () => {
  const p = await project({ files: { [CLAUDE]: { sandbox: { enabled: true } } } });
  expect((await load(p, { permissionMode: 'bypassPermissions' })).settings.sandbox.mode).toBe('always');
  expect((await p.run(['-p', '/bypass'])).stderr).toContain('A bypass would leave the sandbox');
});

test.runIf(process.platform === 'linux')('failIfUnavailable stops a run that has no sandbox', async () => {
  const p = await project({ files: { [CLAUDE]: { sandbox: { enabled: true, failIfUnavailable: true } } } });
  expectFailure(await p.run(['-p', 'go'], { env: { PATH: '/nowhere' } }), 2, 'failIfUnavailable is set');
});
