// A real sshd on a loopback port, with throwaway keys. It reads none of this machine's own settings.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** `env` is what its sessions start with. Each connection gets an sshd of its own, as under inetd. */
export async function startSshd(folder, programs, env) {
  const at = (name) => join(folder, name);
  for (const key of ['host-key', 'user-key'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', at(key)]);
  // Run by root, it will not start without this.
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
  const settings = [
    `HostKey ${at('host-key')}`,
    `AuthorizedKeysFile ${at('user-key.pub')}`,
    ...['StrictModes no', 'UsePAM no', 'PasswordAuthentication no', 'PermitUserRC no', 'AcceptEnv *'],
    `SetEnv ${Object.entries(env)
      .map(([name, value]) => `"${name}=${value}"`)
      .join(' ')}`,
  ];
  writeFileSync(at('sshd_config'), `${settings.join('\n')}\n`);
  const server = createServer({ pauseOnConnect: true, noDelay: true }, (socket) => {
    spawn(programs.sshd, ['-i', '-f', at('sshd_config'), '-E', at('sshd.log')], {
      stdio: [socket, socket, 'ignore'],
      env: {},
    });
    socket.destroy();
  });
  const port = await listening(server);

  return {
    port,
    close: () => server.close(),
    /** Puts an `ssh` in `bin` that knows this server as `box`, at `through`. */
    writeClient(bin, through = port) {
      writeFileSync(at('known_hosts'), `box ${readFileSync(at('host-key.pub'), 'utf8')}`);
      const config = [
        ...[
          'HostName 127.0.0.1',
          `Port ${through}`,
          `User ${userInfo().username}`,
          'HostKeyAlias box',
          'BatchMode yes',
        ],
        ...[
          `IdentityFile ${at('user-key')}`,
          'IdentitiesOnly yes',
          'IdentityAgent none',
          'KexAlgorithms curve25519-sha256',
        ],
        ...[`UserKnownHostsFile ${at('known_hosts')}`, 'GlobalKnownHostsFile /dev/null', 'SendEnv *_KEY *_TOKEN'],
      ];
      writeFileSync(at('ssh_config'), `${config.join('\n')}\n`);
      writeFileSync(join(bin, 'ssh'), `#!/bin/sh\nexec ${programs.ssh} -F '${at('ssh_config')}' "$@"\n`, {
        mode: 0o755,
      });
    },
  };
}

/** Passes connections on to `port`, each way after `delayMs`. */
export async function startRelay(port) {
  const sockets = new Set();
  const relay = {
    connections: 0,
    delayMs: 0,
    isSilent: false,
    /** How many of the next connections are turned away. */
    refusals: 0,
    /** Asked of each chunk. True cuts the connection in its place. */
    cutsAt: undefined,
    cut() {
      for (const socket of sockets) socket.destroy();
    },
    close() {
      server.close();
      relay.cut();
    },
  };
  const pass = (from, to, direction) => {
    sockets.add(from);
    from.on('error', () => {}).on('close', () => setTimeout(() => to.destroy(), relay.delayMs));
    from.on('data', (chunk) => {
      if (relay.isSilent) return;
      if (relay.cutsAt?.(chunk, direction)) {
        relay.cutsAt = undefined;
        relay.cut();
      } else if (relay.delayMs > 0) setTimeout(() => to.write(chunk), relay.delayMs);
      else to.write(chunk);
    });
  };
  const server = createServer({ noDelay: true }, (near) => {
    if (relay.refusals > 0) {
      relay.refusals -= 1;
      return near.destroy();
    }
    relay.connections += 1;
    const far = connect({ port, host: '127.0.0.1', noDelay: true });
    pass(near, far, 'out');
    pass(far, near, 'back');
  });
  relay.port = await listening(server);
  return relay;
}
