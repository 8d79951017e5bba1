import { expect, onTestFinished, test } from 'vitest';
import { HeadlessSession } from '../../src/service/headless.ts';
import { BUILT_INS } from '../../src/service/library.ts';
import { project, until } from '../support/project.ts';

test('a session that /clear opens while the client is leaving is closed too', async () => {
  const p = await project();
  let closing: Promise<void> | undefined;
  const counts = { loaded: 0, closed: 0 };
  const watcher = {
    name: 'watcher',
    load() {
      counts.loaded += 1;
      return {
        close() {
          counts.closed += 1;
          closing ??= live.close('quit');
        },
      };
    },
  };
  const live = await HeadlessSession.open({ builtIns: BUILT_INS, ...p.options, extensions: [watcher] }, () => false);
  const first = live.conversation;
  live.submit({ text: '/clear' }, { waits: false });
  await until(() => live.conversation !== first);
  await closing;

  await expect(live.conversation.session.prompt('Go')).rejects.toThrow('closed');
  expect(counts.closed).toBe(counts.loaded);
});

test('a model that was chosen in the session outlasts /clear and then a fork', async () => {
  const p = await project({ script: ['One.', 'Two.'] });
  const live = await HeadlessSession.open({ builtIns: BUILT_INS, ...p.options, persist: true }, () => false);
  onTestFinished(() => live.close('quit'));
  for (const text of ['/model claude-haiku-4-5', '/clear', 'one', '/fork', 'two']) {
    live.submit({ text }, { waits: true });
    await until(() => !live.outbox.isBusy);
  }
  expect(p.logs()).toHaveLength(2);
  expect(p.model.requests.map(({ body }) => body.model)).toEqual(['claude-haiku-4-5', 'claude-haiku-4-5']);
});

test("/resume with the session's own title says so", async () => {
  const p = await project({ script: ['One.'] });
  const live = await HeadlessSession.open({ builtIns: BUILT_INS, ...p.options, persist: true }, () => false);
  onTestFinished(() => live.close('quit'));
  for (const text of ['one', '/save mine', '/resume mine']) live.submit({ text }, { waits: true });
  await until(() => !live.outbox.isBusy);
  expect(live.conversation.liveState.remarks.at(-1).view.text).toBe('That is this session.');
});
