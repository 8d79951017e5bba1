// Runs the MCP project's client scenarios against the built binary. The runner needs Node 22 or later.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const RUNNER = '@modelcontextprotocol/conformance@0.1.16';
/** Harness does not exchange a company identity provider's tokens. */
const NOT_APPLICABLE = ['auth/cross-app-access-complete-flow'];

const cwd = fileURLToPath(new URL('.', import.meta.url));
const runner = (...args) => spawnSync('npx', ['--yes', RUNNER, ...args], { cwd, encoding: 'utf8' });

const listing = runner('list', '--client');
if (listing.status !== 0) throw new Error(`The runner did not start. It needs Node 22 or later.\n${listing.stderr}`);
const scenarios = Array.from(listing.stdout.matchAll(/^ {2}- (\S+)/gm), ([, name]) => name).filter(
  (name) => !NOT_APPLICABLE.includes(name) && name.includes(process.argv[2] ?? ''),
);

let passed = 0;
for (const name of scenarios) {
  const { status, stdout, stderr } = runner(
    'client',
    '--scenario',
    name,
    '--timeout',
    '60000',
    '--command',
    'node client.mjs',
  );
  console.log(status === 0 ? `passed  ${name}` : `FAILED  ${name}\n${stdout}${stderr}`);
  passed += Number(status === 0);
}
console.log(`${passed} of ${scenarios.length} passed. Not applicable: ${NOT_APPLICABLE.join(', ')}.`);
process.exitCode = passed === scenarios.length ? 0 : 1;
