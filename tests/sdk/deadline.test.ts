import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

const EXTENSION = `export default {
  name: 'impatient',
  commands: [{
    name: 'ask',
    description: 'Asks with a time limit',
    async run(_args, context) {
      const collecting = setInterval(gc, 10);
      await context.complete({ prompt: 'hello', timeoutMs: 300 }).catch((error) => context.ui.show(error.name));
      clearInterval(collecting);
    },
  }],
};`;

test("a side request's time limit holds through garbage collection", async () => {
  const p = await project({
    files: { '~/.harness-code/extensions/impatient.mjs': EXTENSION },
    script: [{ text: 'Slow.', breakAfter: 1, by: 'hang' }],
  });
  expect((await p.run(['-p', '/ask'], { env: { NODE_OPTIONS: '--expose-gc' } })).stdout).toContain('TimeoutError');
});
