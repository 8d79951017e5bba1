// A mode that any settings file forbids can't be entered in any way.
import { createSession } from 'harness-code';
import { expect, test } from 'vitest';
import { editor } from '../frontends/acp/support.ts';
import { raw, request } from '../frontends/stream/support.ts';
import { homeOf, serveIn } from '../frontends/web/support.ts';
import { CLAUDES, managed } from '../support/managed.ts';
import { BYPASS, call, project } from '../support/project.ts';
import { ASK, expectFailure, USER } from './helpers.ts';

const BAN = { permissions: { disableBypassPermissionsMode: 'disable', disableAutoMode: 'disable' } };
const WHY = 'switched off by disableBypassPermissionsMode';
const banning = (more) => project({ files: { '.claude/settings.json': BAN }, ...more });
const reading = (p) => ({ ...p.options, readSettingsFiles: true });

test('a managed ban refuses the flag, whatever other settings say', async (context) => {
  const p = await managed(context, { files: { [CLAUDES]: BAN } });
  const lifted = JSON.stringify({ permissions: { disableBypassPermissionsMode: false } });
  expectFailure(await p.run([...ASK, BYPASS, '--settings', lifted, '--setting-sources', '']), 2, WHY);
});

test("an untrusted project's ban overrules the default mode, /bypass and the library's option", async () => {
  const p = await banning({ script: [call('Write', { file_path: 'a', content: '' }), 'ok'] });
  p.write(USER, { permissions: { defaultMode: 'bypassPermissions' } });
  await expect(createSession({ ...reading(p), permissionMode: 'bypassPermissions' })).rejects.toThrow(WHY);
  const session = await createSession(reading(p));
  await expect(session.prompt('/bypass')).rejects.toThrow(WHY);
  await expect(session.prompt('/bypass auto')).rejects.toThrow('disableAutoMode');
  await session.prompt('go');
  await session.close();
  expect(p.exists('a')).toBe(false);
});

test('a ban that comes later ends the mode at /reload, and a resumed session does not go back to it', async () => {
  const p = await project({ script: ['ok', 'ok', call('Write', { file_path: 'a', content: '' }), 'ok'] });
  const stored = await createSession({ ...reading(p), permissionMode: 'auto', persist: true });
  await stored.prompt('go');
  await stored.close();
  const running = await createSession({ ...reading(p), permissionMode: 'bypassPermissions' });
  await running.prompt('go');
  p.write(USER, BAN);
  await running.prompt('/reload');
  p.model.add(call('Write', { file_path: 'b', content: '' }), 'ok');
  for (const session of [running, await createSession({ ...reading(p), resume: true })]) {
    await session.prompt('write');
    await session.close();
  }
  expect([['a', 'b'].filter(p.exists), p.model.requests.length]).toEqual([[], 6]);
});

test('the stream, an editor and the browser are refused too', async () => {
  const p = await banning();
  const stream = raw(p, ['--allow-dangerously-skip-permissions']);
  stream.send(request('1', { subtype: 'set_permission_mode', mode: 'bypassPermissions' }));
  expect((await stream.first(({ type }) => type === 'control_response')).response.error).toContain(WHY);

  const thread = await (await editor(p)).open();
  expect(thread.modes.availableModes.map(({ id }) => id)).toEqual(['default', 'acceptEdits', 'plan', 'dontAsk']);
  await expect(thread.request('session/set_mode', { modeId: 'bypassPermissions' })).rejects.toThrow(WHY);

  const { post } = await homeOf((await serveIn(p)).url);
  expect(await post('mode', { mode: 'bypassPermissions' })).toBe(409);
});
