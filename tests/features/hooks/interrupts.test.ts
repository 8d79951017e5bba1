import { expect, test } from 'vitest';
import { until } from '../../support/project.ts';
import { read } from '../../tools/drive.ts';
import { open } from '../open.ts';
import { hooked, on } from './support.ts';

const HANGS_ONCE = '[ -e started ] || { touch started; sleep 60; }';

/** Interrupts the first prompt while a hook hangs, and sends another. */
async function interruptThenGoOn(p) {
  const session = await open(p, { readSettingsFiles: true });
  const first = session.prompt('go');
  await until(() => p.exists('started'));
  session.interrupt();
  await first;
  await session.prompt('again');
}

test('an output that an interrupted hook might have redacted never reaches the model', async () => {
  const p = await hooked(
    { PostToolUse: [on('Read', HANGS_ONCE)] },
    { files: { 'a.txt': 'hunter2' }, script: [read('a.txt'), 'ok'] },
  );
  await interruptThenGoOn(p);
  expect(p.results()).toEqual([expect.stringContaining('withheld')]);
  expect(p.model.requests.at(-1).raw).not.toContain('hunter2');
});

test('an interrupted SessionStart hook runs again before the next prompt', async () => {
  const p = await hooked({ SessionStart: [on('', `${HANGS_ONCE}; echo WELCOME`)] }, { script: ['ok'] });
  await interruptThenGoOn(p);
  expect(p.model.requests[0].raw.match(/WELCOME/g)).toHaveLength(1);
});
