// What every `Host` promises, on this machine, over a real sshd, and through a container's `exec`.
import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { LocalHost } from '../../src/host/local.ts';
import { container, sshBox } from '../support/hosts.ts';
import { need } from '../support/programs.ts';
import { project, until } from '../support/project.ts';
import { connectTo, run } from './connect.ts';

const HOSTS = {
  async local() {
    const { cwd, home, cleanEnv } = await project();
    const host = new LocalHost(cleanEnv);
    onTestFinished(() => host.close());
    return { host, folder: cwd, home };
  },
  ssh: async (context) => connectTo(await sshBox(context)),
  container: async (context) => connectTo(await container(context)),
};

const AWKWARD = [
  'two words',
  `it's "x"`,
  '$(touch pwned) `id` ;&|',
  '-rf',
  'a\nb\n',
  '*?[a]',
  '%s\\n',
  '日本語 🙂',
  ' ',
  '..x',
];
const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const failure = (code) => expect.objectContaining({ code });

describe.for(Object.keys(HOSTS))('%s', (kind) => {
  async function open(context) {
    const { host, folder, home } = await HOSTS[kind](context);
    const sh = (script, options) => run(host, { argv: ['sh', '-c', script], cwd: folder, ...options });
    return { host, folder, home, sh, at: (name) => join(folder, name) };
  }

  test('any bytes are written and read back exactly', async (context) => {
    const { host, at } = await open(context);
    const large = Buffer.concat(Array(9000).fill(EVERY_BYTE));
    const samples = fc.sample(fc.uint8Array({ maxLength: 300, size: 'max' }), 8);
    for (const bytes of [EVERY_BYTE, Buffer.alloc(0), Buffer.from('-n %d\\0\n\n'), ...samples, large]) {
      await host.writeFile(at('deep/er/file'), bytes);
      expect(fs.readFileSync(at('deep/er/file')).equals(bytes)).toBe(true);
      expect(Buffer.from(await host.readFile(at('deep/er/file'))).equals(bytes)).toBe(true);
    }
    const chunks = [];
    for await (const chunk of host.readChunks(at('deep/er/file'))) chunks.push(chunk);
    expect(Buffer.concat(chunks).equals(large)).toBe(true);
    expect(fs.readdirSync(at('deep/er'))).toEqual(['file']);
  });

  test('paths, arguments and variables stay text', async (context) => {
    const { host, at, folder } = await open(context);
    for (const name of AWKWARD) {
      await host.writeFile(at(`${name}/${name}`), Buffer.from(name));
      await host.makeLink(at(`${name}/link`), name);
      expect(await host.realPath(at(`${name}/link`))).toBe(at(`${name}/${name}`));
      expect(await host.readLink(at(`${name}/link`))).toBe(name);
      expect(await host.stat(at(`${name}/link`))).toMatchObject({ kind: 'file', size: Buffer.byteLength(name) });
      const argv = ['sh', '-c', 'printf "%s|%s|%s" "$1" "$GIVEN" "$PWD"', 'sh', name];
      expect((await run(host, { argv, cwd: at(name), env: { GIVEN: name } })).stdout).toBe(
        `${name}|${name}|${at(name)}`,
      );
    }
    expect((await host.list(folder)).map(({ name }) => name).sort()).toEqual([...AWKWARD].sort());
    await expect(host.stat(at('a\0b'))).rejects.toThrow();
  });

  test('a write keeps links and the mode, and a removal takes the link itself', async (context) => {
    const { host, at } = await open(context);
    for (const name of ['script', 'twin']) fs.writeFileSync(at(name), 'old', { mode: 0o750 });
    fs.symlinkSync('script', at('soft'));
    fs.linkSync(at('twin'), at('hard'));
    await host.writeFile(at('soft'), Buffer.from('new'));
    await host.writeFile(at('hard'), Buffer.from('n'));
    await host.writeFile(at('private'), Buffer.from('x'), 0o600);
    await host.remove(at('soft'));
    await host.remove(at('never there'));
    expect(['script', 'twin'].map((name) => fs.readFileSync(at(name), 'utf8'))).toEqual(['new', 'n']);
    expect(await host.stat(at('script'))).toEqual({ kind: 'file', size: 3, mode: 0o750 });
    expect((await host.stat(at('private'))).mode).toBe(0o600);
    expect(await host.inspect([at('soft')])).toEqual([undefined]);
  });

  test('links are resolved, and each kind of entry is told apart', async (context) => {
    const { host, at, folder, home, sh } = await open(context);
    await sh(
      'mkdir -p a/b; echo x >a/file; ln -s a/b down; ln -s ../nowhere a/dangling; ln -s loop loop; mkfifo a/pipe',
    );
    expect((await host.machine()).home).toBe(home);
    expect(await host.realPath(at('down/new/file'))).toBe(at('a/b/new/file'));
    expect(await host.realPath(at('a/dangling'))).toBe(at('nowhere'));
    expect(await host.stat(at('a/dangling'))).toBeUndefined();
    expect(await host.stat(at('a/file/below'))).toBeUndefined();
    expect((await host.stat(at('a/pipe'))).kind).toBe('special');
    expect((await host.stat('/')).kind).toBe('folder');
    const kinds = Object.fromEntries((await host.list(at('a'))).map(({ name, kind }) => [name, kind]));
    expect(kinds).toEqual({ b: 'folder', dangling: 'link', file: 'file', pipe: 'special' });
    const [link, file] = await host.inspect([at('down'), at('a/file')]);
    const { ino, ctimeMs } = fs.statSync(at('a/file'));
    expect([link.kind, file.inode, Math.abs(file.changedAt - ctimeMs) < 2]).toEqual(['link', ino, true]);

    await expect(host.realPath(at('loop'))).rejects.toEqual(failure('ELOOP'));
    await expect(host.readFile(at('missing'))).rejects.toEqual(failure('ENOENT'));
    await expect(host.readFile(folder)).rejects.toEqual(failure('EISDIR'));
    await expect(host.list(at('a/file'))).rejects.toEqual(failure('ENOTDIR'));
    await expect(host.writeFile(at('a/file/below'), EVERY_BYTE)).rejects.toEqual(failure('EEXIST'));
  });

  test('folders are removed only when that is meant, and what a process changes is seen', async (context) => {
    const { host, at, sh } = await open(context);
    await host.writeQuickly(at('store/a/object'), EVERY_BYTE);
    expect(await host.stat(at('store/a/object'))).toEqual({ kind: 'file', size: 256, mode: 0o600 });
    await host.removeFolder(at('store'));
    await sh('echo more >>store/a/object');
    expect((await host.readFile(at('store/a/object'))).length).toBe(261);
    await host.removeFolder(at('store'), true);
    expect(await host.stat(at('store'))).toBeUndefined();
  });

  test('a program gets its input, and its streams and status come back whole and apart', async (context) => {
    const { host, sh, folder, at } = await open(context);
    const input = 'line\n'.repeat(100_000);
    expect(await sh('cat; printf bad >/dev/stderr; exit 7', { input })).toMatchObject({
      stdout: input,
      stderr: 'bad',
      code: 7,
    });
    expect((await sh('cat; echo no input')).stdout).toBe('no input\n');
    expect((await sh('exit 0', { input })).code).toBe(0);
    // Signals that the far shell ignores are not ignored by what it starts.
    for (const signal of ['INT', 'HUP', 'PIPE']) expect((await sh(`kill -${signal} $$; echo lived`)).stdout).toBe('');
    const outputs = await Promise.all(Array.from({ length: 12 }, (_, n) => sh(`yes ${n} | head -n 30000`)));
    expect(outputs.map(({ stdout }, n) => stdout === `${n}\n`.repeat(30_000))).not.toContain(false);
    await expect(host.spawn({ argv: ['no-such-program'], cwd: folder })).rejects.toThrow(/no-such-program.*ENOENT/);
    await expect(host.spawn({ argv: ['true'], cwd: at('gone') })).rejects.toThrow(/gone: ENOENT/);
  });

  test('a process can be talked to while it runs', async (context) => {
    const { host, folder } = await open(context);
    let heard = Buffer.alloc(0);
    const onOutput = (chunk) => {
      heard = Buffer.concat([heard, chunk]);
    };
    const child = await host.spawn({ argv: ['cat'], cwd: folder, keepsInput: true, onOutput });
    child.write(EVERY_BYTE);
    await until(() => heard.equals(EVERY_BYTE));
    child.write('a');
    child.write('b');
    expect(await child.isAlive()).toBe(true);
    child.endInput();
    expect((await child.exited).code).toBe(0);
    expect([heard.subarray(256).toString(), await child.isAlive()]).toEqual(['ab', false]);
  });

  test('a timeout, an abort, a stop and closing each end all that a process started', async (context) => {
    const { host, folder, sh } = await open(context);
    // A process id may be of another namespace, so a lock tells who lives.
    const flock = need('flock', context);
    const isFree = async (name) => (await sh(`${flock} -n ${name} true`)).code === 0;
    const family = (name) => `exec 9>${name}; ${flock} 9; sleep 300 & setsid sh -c 'echo started; exec sleep 300' & :`;

    const stubborn = await sh(`trap '' TERM; ${family('a')}; wait`, { timeoutMs: 400 });
    expect([stubborn.stoppedBy, await isFree('a')]).toEqual(['timeout', true]);

    const abort = new AbortController();
    const script = `trap 'echo cleaned; exit' TERM; ${family('b')}; wait`;
    const aborted = await sh(script, { signal: abort.signal, onChunk: () => abort.abort() });
    expect([aborted.stoppedBy, aborted.stdout, await isFree('b')]).toEqual(['abort', 'started\ncleaned\n', true]);

    const leave = async (name) => {
      const child = await host.spawn({ argv: ['sh', '-c', `exec 9>${name}; ${flock} 9; sleep 300 &`], cwd: folder });
      expect([(await child.exited).code, await child.isAlive(), await isFree(name)]).toEqual([0, true, false]);
      return child;
    };
    const left = await leave('c');
    await left.stop();
    expect([await left.isAlive(), await isFree('c')]).toEqual([false, true]);
    await leave('d');
    await host.close();
    expect(await isFree('d')).toBe(true);
  });

  test('a confined process writes only where it may, and cannot create a protected path', async (context) => {
    need('bwrap', context);
    const { host, folder, home, at, sh } = await open(context);
    if (await host.sandboxFault(false)) context.skip();
    await sh('mkdir .git "$HOME/.ssh"; echo key >"$HOME/.ssh/id"');
    const confinement = {
      writable: [folder],
      readable: [folder],
      protected: [at('.git'), at('.claude')],
      hidden: [join(home, '.ssh')],
      temp: join(home, 'scratch/tmp'),
      allowedDomains: [],
    };
    const script =
      'touch made /tmp/private "$HOME/outside" .git/hook; mkdir -p .claude/hooks && echo made; cat "$HOME/.ssh/id"; true';
    const { stdout, child } = await sh(script, { confinement });
    expect([stdout, await child.isAlive()]).toEqual(['', false]);
    await expect.poll(() => fs.readdirSync(folder, { recursive: true }).sort()).toEqual(['.git', 'made']);
    expect([fs.existsSync(join(home, 'outside')), fs.readdirSync(confinement.temp).includes('private')]).toEqual([
      false,
      true,
    ]);
  });
});
