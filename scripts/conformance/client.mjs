// Plays the user in one scenario: adds the server, signs in when told to, and has a scripted model call a tool.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { call, startEndpoint } from '../../tests/support/endpoint/index.mjs';
import { openPty } from '../../tests/support/pty.mjs';

const MAIN = fileURLToPath(new URL('../../dist/main.js', import.meta.url));
const BROWSER = fileURLToPath(new URL('../../tests/support/browser.mjs', import.meta.url));
const BYPASS = '--dangerously-skip-permissions';
const MAX_LOGINS = 2;
const CALLS = {
  tools_call: ['add_numbers', { a: 2, b: 3 }],
  'sse-retry': ['test_reconnection'],
  'elicitation-sep1034-client-defaults': ['test_client_elicitation_defaults'],
};

const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const [tool, input] = CALLS[scenario] ?? ['test-tool'];
const step = (request) =>
  request.result === undefined ? call(`mcp__it__${tool}`, input) : `Result: ${request.result}`;
const model = await startEndpoint(Array(20).fill(step));

const home = mkdtempSync(join(tmpdir(), 'harness-conformance-'));
const cwd = join(home, 'project');
mkdirSync(cwd);
const env = {
  PATH: process.env.PATH,
  HOME: home,
  BROWSER: `node ${BROWSER}`,
  HARNESS_PROVIDER: 'anthropic',
  HARNESS_BASE_URL: model.url,
  HARNESS_MODEL: 'claude-sonnet-5-5',
  HARNESS_API_KEY: 'scripted',
};

const harness = (...args) =>
  new Promise((resolve) => {
    execFile(process.execPath, [MAIN, ...args], { cwd, env }, (_error, stdout, stderr) => {
      console.error(stdout + stderr);
      resolve(stdout + stderr);
    }).stdin.end();
  });

async function acceptFormInTerminal() {
  const terminal = openPty([process.execPath, MAIN, BYPASS, 'go'], { cwd, env });
  while (!terminal.screen().includes('Result:')) {
    if (terminal.screen().includes('Decline')) terminal.type('\r');
    await sleep(1000);
  }
  terminal.child.kill('SIGHUP');
  await terminal.exited;
}

try {
  const oauth = {
    clientId: given.client_id,
    clientSecret: given.client_secret,
    privateKey: given.private_key_pem,
    algorithm: given.signing_algorithm,
    grant: scenario.includes('client-credentials') ? 'client_credentials' : undefined,
    clientMetadataUrl: scenario.includes('cimd') ? 'https://conformance-test.local/client-metadata.json' : undefined,
  };
  await harness('mcp', 'add-json', 'it', JSON.stringify({ type: 'http', url: process.argv.at(-1), oauth }));
  if (scenario.startsWith('elicitation')) await acceptFormInTerminal();
  else {
    const needsLogin = async () => (await harness('-p', 'go', BYPASS)).includes('mcp login');
    for (let logins = 0; (await needsLogin()) && logins < MAX_LOGINS; logins += 1) await harness('mcp', 'login', 'it');
  }
} finally {
  model.close();
  rmSync(home, { recursive: true, force: true });
}
