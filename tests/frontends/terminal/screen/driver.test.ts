import { expect, test } from 'vitest';
import { project } from '../../../support/project.ts';
import { terminal } from '../../../support/terminal.ts';

test('the terminal shows all that a program wrote before it left, however late that is read', async () => {
  const p = await project();
  const t = terminal(p, [], { command: ['sh', '-c', 'seq -f 好%g 1000'] });
  // Stalls the reader. A slow machine can only make this pass.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
  await t.exited;
  expect(t.all().split('\n')).toEqual(Array.from({ length: 1000 }, (_, at) => `好${at + 1}`));
});
