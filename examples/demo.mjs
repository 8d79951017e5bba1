// Repairs a copy of examples/failing-test with the built binary. Only the model is scripted.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startEndpoint } from '../tests/support/endpoint/index.mjs';
import { PROMPT, STEPS, TEST_ARGS } from './repair-script.mjs';

const MAIN = fileURLToPath(new URL('../dist/main.js', import.meta.url));
const EXAMPLE = fileURLToPath(new URL('failing-test', import.meta.url));

const base = realpathSync(mkdtempSync(join(tmpdir(), 'harness-demo-')));
process.on('exit', () => rmSync(base, { recursive: true, force: true, maxRetries: 3 }));
// Dying of the signal would skip the clean-up.
process.on('SIGINT', () => process.exit(130));

const [cwd, home, tmp] = ['project', 'home', 'tmp'].map((name) => join(base, name));
for (const folder of [home, tmp]) mkdirSync(folder);
cpSync(EXAMPLE, cwd, { recursive: true });

/** Runs Node in the copy, out of sight of the user's settings and keys, and tells whether it succeeded. */
async function succeeds(args, env = {}) {
  const PATH = `${dirname(process.execPath)}${delimiter}${process.env.PATH}`;
  const child = spawn(process.execPath, args, {
    cwd,
    env: { PATH, HOME: home, TMPDIR: tmp, ...env },
    // One stream keeps the steps and the answer in order.
    stdio: ['ignore', process.stdout, process.stdout],
  });
  const [status] = await once(child, 'close');
  return status === 0;
}

async function runAgent() {
  const model = await startEndpoint(STEPS);
  const env = { HARNESS_BASE_URL: model.url, HARNESS_MODEL: 'scripted', HARNESS_API_KEY: 'scripted-model-key' };
  const args = [MAIN, '-p', PROMPT, '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'];
  return succeeds(args, env).finally(model.close);
}

function fail(reason) {
  console.error(`\nThe demo failed: ${reason}.`);
  process.exit(1);
}

console.log('SCRIPTED DEMO: no model is thinking here. Its replies come from examples/repair-script.mjs.');
console.log('The agent, its tools and the tests are real, and work on a temporary copy of examples/failing-test.');

console.log('\n== Before: the tests\n');
if (await succeeds(TEST_ARGS)) fail('the tests pass already, so there is nothing to repair');

console.log(`\n== The agent, with a scripted model: harness -p "${PROMPT}"\n`);
if (!(await runAgent())) fail('the agent did not finish');

console.log('\n== After: the tests\n');
if (!(await succeeds(TEST_ARGS))) fail('the tests still fail');

console.log('\nThe tests failed before and pass now. The model was scripted.');
