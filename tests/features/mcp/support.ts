import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { project, ROOT } from '../../support/project.ts';

const EVERYTHING = join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js');
/** It would listen on every interface, and not say on which port. */
const ON_LOOPBACK = `import { Server } from 'node:net';
  const { listen } = Server.prototype;
  Server.prototype.listen = function (port) {
    return listen.call(this, Number(port), '127.0.0.1', () => process.send(this.address().port));
  };`;

export const ODD = join(ROOT, 'tests/features/mcp/odd-server.mjs');
export const odd = (who = 'odd', env = {}) => ({ command: process.execPath, args: [ODD, who], env });
export const localEverything = { command: process.execPath, args: [EVERYTHING, 'stdio'] };

export async function remoteEverything(type, wantedPort = 0) {
  const preload = `data:text/javascript,${encodeURIComponent(ON_LOOPBACK)}`;
  const child = spawn(process.execPath, ['--import', preload, EVERYTHING, type === 'sse' ? 'sse' : 'streamableHttp'], {
    env: { PORT: String(wantedPort) },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const [port] = await once(child, 'message');
  return { child, port, entry: { type, url: `http://127.0.0.1:${port}/${type === 'sse' ? 'sse' : 'mcp'}` } };
}

/** A project whose user has these servers. */
export const withServers = (mcpServers, script = [], { files, ...options } = {}) =>
  project({ script, files: { '~/.harness-code/config.json': { mcpServers }, ...files }, ...options });

export const traced = (p) => (p.exists('trace') ? p.read('trace').trim().split('\n') : []);
