// On Linux, sandbox-runtime supplies only the proxy that holds commands to a list of hosts. Its own confinement has no
// private /tmp.
import { pathToFileURL } from 'node:url';
import { oneLine } from '../../core/text.ts';
import type { Environment, Supervisor } from '../supervisor.ts';
import { runtimeFile } from './runtime.ts';

/** Where a confined command finds the proxy: at this port of its own localhost, which is relayed to this socket. */
const PORT = 31280;
const SOCKET = '/run/harness-proxy';
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];
const START_TIMEOUT_MS = 30_000;

/** In a process of its own, since the package holds one configuration and takes over the signals. */
const serverScript = (entry: string): string => `
import { SandboxManager as manager, SandboxRuntimeConfigSchema as schema } from ${JSON.stringify(entry)};
const { ppid, argv: [, settings] } = process;
try {
  await manager.initialize(schema.parse(JSON.parse(settings)));
  console.log(JSON.stringify({ socket: manager.getLinuxHttpSocketPath(), token: manager.getProxyAuthToken() }));
} catch (error) {
  console.error(error.issues?.[0].message ?? error.message);
  process.exit(1);
}
process.on('SIGTERM', () => process.exit());
setInterval(() => process.ppid === ppid || process.kill(-process.pid), 2000);`;

/** Runs its arguments beside the relay. That has a session of its own, so that it ends with all its connections. */
const RELAY = `
setsid "$0" TCP4-LISTEN:${PORT},bind=127.0.0.1,fork,backlog=1024 UNIX-CONNECT:${SOCKET} >/dev/null 2>&1 & relay=$!
until grep -q ':${PORT.toString(16).toUpperCase()} ' /proc/net/tcp || ! kill -0 $relay; do sleep 0.002; done
"$@"; status=$?
{ kill -KILL -$relay; wait $relay; } 2>/dev/null
exit $status`;

/** What a confined command needs to use a proxy. */
export interface Passage {
  mounts: string[];
  prefix: string[];
  env: Environment;
  isOpen(): boolean;
}

export interface ProxyOptions {
  allowedDomains: readonly string[];
  deniedDomains: readonly string[];
  /** For its sockets. */
  folder: string;
  programs: { bwrap: string; socat: string; ripgrep: string };
}

export async function startProxy(
  { allowedDomains, deniedDomains, folder, programs }: ProxyOptions,
  supervisor: Supervisor,
): Promise<Passage> {
  const settings = {
    network: { allowedDomains, deniedDomains },
    filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
    bwrapPath: programs.bwrap,
    socatPath: programs.socat,
    ripgrep: { command: programs.ripgrep },
  };
  const entry = pathToFileURL(runtimeFile('index.js')).href;
  const output = { stdout: '', stderr: '' };
  let announce = (): void => {};
  const announced = new Promise<void>((resolve) => {
    announce = resolve;
  });
  const child = await supervisor.spawn({
    argv: [process.execPath, '--input-type=module', '-e', serverScript(entry), JSON.stringify(settings)],
    cwd: '/',
    env: { TMPDIR: folder, NODE_OPTIONS: undefined },
    onOutput(chunk, stream) {
      output[stream] = (output[stream] + Buffer.from(chunk).toString()).slice(0, 4096);
      if (output.stdout.includes('\n')) announce();
    },
  });
  const deadline = setTimeout(() => child.stop(), START_TIMEOUT_MS);
  await Promise.race([announced, child.exited]).finally(() => clearTimeout(deadline));
  if (!output.stdout.includes('\n'))
    throw new Error(`The proxy for sandbox.allowedDomains did not start (${oneLine(output.stderr)}).`);

  const { socket, token } = JSON.parse(output.stdout) as { socket: string; token: string };
  const url = `http://srt:${token}@127.0.0.1:${PORT}`;
  // A command's own servers are reached directly, unless the list names the machine's.
  const direct = LOOPBACK.filter((host) => !allowedDomains.some((entry) => entry.replace(/:\d+$/, '') === host));
  const variables = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: direct.join(',') };
  const lower = Object.entries(variables).map(([name, value]) => [name.toLowerCase(), value]);
  let isOpen = true;
  void child.exited.then(() => {
    isOpen = false;
  });
  return {
    mounts: ['--ro-bind', socket, SOCKET],
    prefix: ['/bin/sh', '-c', RELAY, programs.socat],
    env: { ...variables, ...Object.fromEntries(lower), NODE_USE_ENV_PROXY: '1', GIT_HTTP_PROXY_AUTHMETHOD: 'basic' },
    isOpen: () => isOpen,
  };
}
