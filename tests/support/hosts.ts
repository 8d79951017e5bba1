// Other machines, played by this one: a real sshd on a loopback port, and namespaces behind a `docker` command.
import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { need } from './programs.ts';
import { project } from './project.ts';
import { startRelay, startSshd } from './sshd.mjs';

function scratchFolder() {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'harness-far-')));
  onTestFinished(() => rmSync(base, { recursive: true, force: true, maxRetries: 3 }));
  const folders = Object.fromEntries(['bin', 'tools', 'home', 'project'].map((name) => [name, join(base, name)]));
  for (const folder of Object.values(folders)) mkdirSync(folder);
  return { base, ...folders };
}

/** The far side's PATH. It has Node, ripgrep and this machine's programs, less those in `without`. */
async function farPath(tools, without) {
  const system = ['/usr/local/bin', '/usr/bin', '/bin'];
  const programs = new Map([
    ['node', process.execPath],
    ['rg', (await import('@vscode/ripgrep')).rgPath],
  ]);
  for (const folder of without.length > 0 ? system.filter(existsSync) : [])
    for (const name of readdirSync(folder)) if (!programs.has(name)) programs.set(name, join(folder, name));
  for (const [name, path] of programs) if (!without.includes(name)) symlinkSync(path, join(tools, name));
  return [tools, ...(without.length > 0 ? [] : system)].join(':');
}

/** `ssh://box`, through a relay that can cut the connection. `bin` has the `ssh` that knows it. */
export async function sshBox(context, { without = [], env = {} } = {}) {
  const programs = { ssh: need('ssh', context), sshd: need('sshd', context, ['/usr/sbin']) };
  const { base, bin, tools, home, project } = scratchFolder();
  const sshd = await startSshd(base, programs, { HOME: home, PATH: await farPath(tools, without), ...env });
  const relay = await startRelay(sshd.port);
  onTestFinished(() => {
    relay.close();
    sshd.close();
  });
  sshd.writeClient(bin, relay.port);
  return { origin: 'ssh://box', bin, home, project, relay, unseen: [home, project] };
}

/** `docker://box`: each `docker exec` gets a shell in fresh namespaces. */
export async function container(context, { without = [] } = {}) {
  const unshare = need('unshare', context);
  const flags = [...(process.getuid() === 0 ? [] : ['--map-current-user']), '--pid', '--fork', '--mount-proc', '--uts'];
  if (spawnSync(unshare, [...flags, 'true']).status !== 0) context.skip();
  const { bin, tools, home, project } = scratchFolder();
  const script = `#!/bin/sh
[ "$1 $2 $3" = 'exec -i box' ] || { echo "Error response from daemon: No such container: $3" >&2; exit 1; }
shift 3
exec ${unshare} ${flags.join(' ')} env -i HOME='${home}' PATH='${await farPath(tools, without)}' "$@"
`;
  writeFileSync(join(bin, 'docker'), script, { mode: 0o755 });
  return { origin: 'docker://box', bin, home, project };
}

/**
 * A project on `box`. `here` is the machine that harness runs on, and `path`, `write`, `read` and `exists` are of the
 * far one. One disk plays both, so over ssh harness runs with the far folders hidden from it.
 */
export async function farProject(box, { files = {}, localFiles = {}, ...rest } = {}) {
  const here = await project({ files: localFiles, ...rest });
  const path = (name) => (name.startsWith('~/') ? join(box.home, name.slice(2)) : join(box.project, name));
  const write = (name, content) => here.write(path(name), content);
  for (const [name, content] of Object.entries(files)) write(name, content);
  const address = box.origin + box.project;
  const env = { PATH: `${box.bin}:${here.cleanEnv.PATH}` };
  const start = (args, options = {}) =>
    here.start(['--host', address, ...args], { ...options, env: { ...env, ...options.env }, unseen: box.unseen });
  return {
    ...here,
    here,
    box,
    address,
    cwd: box.project,
    env,
    path,
    write,
    start,
    run: (args, options) => start(args, options).ended,
    read: (name, encoding) => here.read(path(name), encoding),
    exists: (name) => existsSync(path(name)),
  };
}
