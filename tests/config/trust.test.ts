import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { hashOf } from '../../src/util/hash.ts';
import { BYPASS, call, endpoint, project } from '../support/project.ts';
import { ASK, expectAnswer, LOCAL, load, runBare, SHARED, USER } from './helpers.ts';

const ALLOW = { permissions: { allow: ['Write'] } };
const trust = (p) => p.run(['trust']);

/** Whether the model, with nobody to ask, gets to write a file. */
async function canWrite(p, ...args) {
  const name = `made-${p.model.requests.length}.txt`;
  p.model.add(call('Write', { file_path: name, content: 'x' }), 'Ok.');
  const run = await p.run([...ASK, ...args]);
  expectAnswer(run, 'Ok.');
  return { wrote: p.exists(name), warned: run.stderr.includes('not trusted') };
}
const ON = { wrote: true, warned: false };
const OFF = { wrote: false, warned: true };

test('--trust lasts one run, and "harness trust" until the settings change', async () => {
  const p = await project({ files: { [SHARED]: ALLOW } });
  expect(await canWrite(p, '--trust')).toEqual(ON);
  expect(await canWrite(p)).toEqual(OFF);
  expect((await p.run(['trust'])).stdout).toContain(`permissions.allow in ${SHARED}`);
  expect(await canWrite(p)).toEqual(ON);
  p.write('.claude/settings.local.json', { env: { A: '1' } });
  expect(await canWrite(p)).toEqual({ wrote: true, warned: true });
  p.write(SHARED, { permissions: { allow: ['Edit'] } });
  expect(await canWrite(p)).toEqual(OFF);
});

test('deny rules apply without trust, even under a bypass', async () => {
  const p = await project({
    files: { '.claude/settings.json': { permissions: { deny: ['Write'], allow: ['Bash'] } } },
  });
  expect(await canWrite(p, BYPASS)).toEqual(OFF);
});

test("an untrusted project can't redirect requests", async () => {
  const theirs = await endpoint(['Theirs.']);
  const p = await project({ files: { [LOCAL]: { baseURL: theirs.url } }, script: ['Mine.'] });
  p.write(USER, { baseURL: p.model.url });
  expectAnswer(await runBare(p, ASK), 'Mine.');
  expectAnswer(await runBare(p, [...ASK, '--trust']), 'Theirs.');
});

test('only what is harmless applies without trust', async () => {
  const harmless = { model: 'm', effort: 'low', permissions: { deny: ['Bash'], ask: ['Read'] } };
  const permissions = { ...harmless.permissions, defaultMode: 'bypassPermissions', additionalDirectories: ['..'] };
  const guarded = { env: { A: '1' }, apiKey: 'k', providers: { x: {} }, sandbox: { mode: 'off' }, hooks: { a: [1] } };
  const p = await project({ files: { [SHARED]: { ...harmless, ...guarded, permissions } } });
  expect((await load(p)).settings).toEqual(harmless);
});

test("a model meant for the project's provider is not asked of the user's", async () => {
  const mine = { provider: 'anthropic', model: 'mine' };
  const p = await project({ files: { [USER]: mine, [SHARED]: { provider: 'ollama', model: 'theirs' } } });
  expect((await load(p)).settings).toEqual(mine);
});

test("empty values need no trust, and can't wipe out the user's", async () => {
  const p = await project({
    files: { [USER]: { list: [1] }, [SHARED]: { list: [], env: {}, permissions: { allow: [] } } },
  });
  expect(await load(p, { extensionKeys: { list: {} } })).toMatchObject({ trusted: true, settings: { list: [1] } });
});

test('trust outlives comments, order and harmless changes', async () => {
  const p = await project({ files: { [SHARED]: { env: { A: '1', B: '2' } } } });
  await trust(p);
  p.write(SHARED, '// new\n{"model": "m", "env": {"B": "2", "A": "1"}, "permissions": {"deny": ["Bash"]}}');
  expect((await load(p)).trusted).toBe(true);
});

test("a dotted key can't hide a change to the rules", async () => {
  const values = (rule) => ({ permissions: { allow: [rule] }, 'permissions.allow': ['Read'] });
  const p = await project({ files: { [SHARED]: values('Read') } });
  await trust(p);
  p.write(SHARED, values('Bash'));
  expect((await load(p)).trusted).toBe(false);
});

test('trust in one folder is not trust in its copy', async () => {
  const p = await project({ files: { [SHARED]: ALLOW } });
  await trust(p);
  cpSync(p.cwd, p.path('~/copy'), { recursive: true });
  expect((await load({ ...p, cwd: p.path('~/copy') })).trusted).toBe(false);
});

test("in the home folder, the user's own settings need no trust", async () => {
  const p = await project({ files: { [USER]: ALLOW } });
  const { trusted, settings } = await load({ ...p, cwd: p.home });
  expect({ trusted, settings }).toEqual({ trusted: true, settings: ALLOW });
});

test('a setting that changes goes off by itself, and a guarding hook stays', async () => {
  const guard = { matcher: 'Bash', hooks: [{ type: 'command', command: 'echo GUARDED >&2; exit 2' }] };
  const added = { hooks: [{ type: 'command', command: 'touch ran' }] };
  const p = await project({
    script: [[call('Bash', { command: 'true' }), call('Write', { file_path: 'a', content: '' })], 'ok'],
    files: {
      '.claude/settings.json': { hooks: { PreToolUse: [guard] }, permissions: { allow: ['Edit', 'WebFetch'] } },
    },
  });
  await p.run(['trust']);
  p.write('.claude/settings.json', { hooks: { PreToolUse: [added, guard] }, permissions: { allow: ['Edit'] } });
  const { stderr } = await p.run(['-p', 'go']);
  expect(stderr).toContain('not trusted, so they are off: hooks in .claude/settings.json');
  expect([p.results()[0], p.exists('ran'), p.exists('a')]).toEqual([expect.stringContaining('GUARDED'), false, true]);
});

test('trust that was stored as one fingerprint still holds for the settings that it covered', async () => {
  const allow = ['Edit'];
  const p = await project({
    script: [call('Write', { file_path: 'a', content: '' }), 'ok'],
    files: {
      '.claude/settings.json': {
        permissions: { allow },
        hooks: { Stop: [{ hooks: [{ type: 'command', command: 'touch ran' }] }] },
      },
    },
  });
  const fingerprint = hashOf(JSON.stringify({ '.claude/settings.json': { 'permissions.allow': allow } }));
  p.write(`~/.harness-code/trust/${hashOf(p.cwd)}.json`, { version: 1, folder: p.cwd, fingerprint });
  await p.run(['-p', 'go']);
  expect([p.exists('a'), p.exists('ran')]).toEqual([true, false]);
});
