// A far host keeps answers for a moment, and has a shell of its own. Neither may show.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { RemoteHost } from '../../../src/host/remote/host.ts';
import { sshBox } from '../../support/hosts.ts';
import { need } from '../../support/programs.ts';
import { until } from '../../support/project.ts';
import { connectTo, run } from '../connect.ts';

test('a save that comes just after a file was read is not overwritten', async (context) => {
  const { host, folder } = await connectTo(await sshBox(context));
  const [old, fresh] = [join(folder, 'old'), join(folder, 'fresh')];
  writeFileSync(old, 'as read');
  for (const path of [old, fresh]) {
    await host.stat(await host.realPath(path));
    writeFileSync(path, 'saved by the user');
    await expect(host.writeFile(path, Buffer.from('edited'))).rejects.toThrow('it has changed meanwhile');
    expect(readFileSync(path, 'utf8')).toBe('saved by the user');
  }
});

test('a full disk leaves the old content', async (context) => {
  const { host, folder } = await connectTo(await sshBox(context));
  const disk = join(folder, 'disk');
  mkdirSync(disk);
  // Only root can make a small disk.
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=256k', 'none', disk]).status !== 0) context.skip();
  onTestFinished(() => void spawnSync('umount', ['-l', disk]));
  const [path, old] = [join(disk, 'file'), Buffer.alloc(200_000, 'old')];
  writeFileSync(path, old);
  await expect(host.writeFile(path, Buffer.alloc(300_000, 'new'))).rejects.toThrow();
  expect([readFileSync(path).equals(old), (await host.list(disk)).length]).toEqual([true, 1]);
});

test("commands get the user's variables, whatever their names", async (context) => {
  const box = await sshBox(context, { env: { environment: 'prod', name: 'n', dir: 'd', LC_ALL: 'C.UTF-8' } });
  const { host, folder } = await connectTo(box);
  const argv = ['sh', '-c', 'echo $environment $name $dir $env $LC_ALL'];
  expect((await run(host, { argv, cwd: folder, env: { env: 'staging' } })).stdout).toBe('prod n d staging C.UTF-8\n');
});

test('a confined job can plant nothing, and what harness saves meanwhile stays', async (context) => {
  need('bwrap', context);
  const { host, link, folder, home } = await connectTo(await sshBox(context));
  if (await host.sandboxFault(false)) context.skip();
  const [planted, saved] = [join(folder, '.claude'), join(folder, '.harness-code')];
  const confinement = {
    writable: [folder],
    readable: [],
    protected: [planted, saved],
    hidden: [],
    temp: join(home, 's/tmp'),
    allowedDomains: [],
  };
  const script = '(until [ -e go ]; do sleep 0.01; done; mkdir -p .claude/hooks) >/dev/null 2>&1 &';
  const { child } = await run(host, { argv: ['sh', '-c', script], cwd: folder, confinement });
  await new RemoteHost(link).writeFile(join(saved, 'config.local.json'), Buffer.from('{}'));
  expect(await child.isAlive()).toBe(true);
  writeFileSync(join(folder, 'go'), '');
  await until(async () => !(await child.isAlive()));
  await expect.poll(() => [planted, join(saved, 'config.local.json')].map(existsSync)).toEqual([false, true]);
});
