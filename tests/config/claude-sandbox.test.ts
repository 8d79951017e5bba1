import { expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { BYPASS, call, project } from '../support/project.ts';
import { load, USER } from './helpers.ts';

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

test.each([CLAUDE, USER])('a limit in %s that the sandbox lacks is warned of by name', async (file) => {
  const filesystem = { denyRead: ['.env'], denyWrite: [], allowWrite: ['/opt'] };
  const sandbox = { ...ON.sandbox, filesystem, network: { allowedDomains: ['a.test'], deniedDomains: ['b.test'] } };
  const { settings, warnings } = await load(await project({ files: { [file]: { sandbox } } }));
  expect(settings.sandbox).toMatchObject({ mode: 'always', allowedDomains: ['a.test'] });
  expect(warnings).toEqual([expect.stringMatching(/json: .*support filesystem\.denyRead, network\.deniedDomains\./)]);
});

test('a bypass says that it leaves the sandbox which Claude Code would have kept', async () => {
  const p = await project({ script: ['Done.'], files: { [CLAUDE]: { sandbox: { enabled: true } } } });
  expect((await p.run(['-p', 'go', BYPASS])).stderr).toContain('Add --sandbox always');
});
