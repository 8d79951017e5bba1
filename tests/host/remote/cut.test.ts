import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MarkedStream, newMark } from '../../../src/host/remote/marks.ts';
import { farProject, sshBox } from '../../support/hosts.ts';
import { need } from '../../support/programs.ts';
import { BYPASS, call, until } from '../../support/project.ts';
import { connectTo, run } from '../connect.ts';

test('a command that a cut interrupts has an unknown outcome, is ended, and is not run again', async (context) => {
  const flock = need('flock', context);
  const p = await farProject(await sshBox(context), {
    script: [
      call('Bash', { command: `echo once >>runs; ${flock} lock sh -c 'touch held; sleep 300'` }),
      call('Bash', { command: `cat runs; ${flock} -n lock echo free` }),
      'Done.',
    ],
  });
  const { ended } = p.start(['-p', 'go', BYPASS]);
  await until(() => p.exists('held'));
  p.box.relay.cut();
  const { status, stderr } = await ended;
  expect([status, p.results()]).toEqual([0, [expect.stringContaining('outcome unknown'), 'once\nfree']]);
  expect(stderr).toContain('The connection to box was lost. Connecting again.');
});

test('when harness is killed, the far side ends what it started', async (context) => {
  const flock = need('flock', context);
  const command = `${flock} lock sh -c 'touch held; sleep 300'`;
  const p = await farProject(await sshBox(context), { script: [call('Bash', { command })] });
  const { child } = p.start(['-p', 'go', BYPASS]);
  await until(() => p.exists('held'));
  child.kill('SIGKILL');
  await until(() => spawnSync(flock, ['-n', p.path('lock'), 'true']).status === 0);
});

test('a write that is cut on its way leaves the old content, and one whose answer is lost counts as made', async (context) => {
  const box = await sshBox(context);
  const { host, link } = await connectTo(box);
  const [path, content] = [join(box.project, 'file'), Buffer.alloc(1_000_000, 'new')];
  writeFileSync(path, 'old');
  const ownFolder = link.greeting.folder;

  let sent = 0;
  box.relay.cutsAt = (chunk, direction) => {
    if (direction === 'out') sent += chunk.length;
    return sent > content.length / 2;
  };
  await expect(host.writeFile(path, content)).rejects.toThrow('the connection was lost before the change was made');
  expect([readFileSync(path, 'utf8'), readdirSync(box.project), existsSync(ownFolder)]).toEqual([
    'old',
    ['file'],
    false,
  ]);

  box.relay.cutsAt = (_chunk, direction) => direction === 'back' && readFileSync(path, 'utf8') === 'newer';
  await host.writeFile(path, Buffer.from('newer'));
  expect([readFileSync(path, 'utf8'), box.relay.connections]).toEqual(['newer', 3]);
});

test('a read waits for a machine that comes back, and commands work again', async (context) => {
  const box = await sshBox(context);
  const { host } = await connectTo(box);
  writeFileSync(join(box.project, 'file'), 'content');
  box.relay.refusals = 2;
  box.relay.cutsAt = () => true;
  expect(Buffer.from(await host.readFile(join(box.project, 'file'))).toString()).toBe('content');
  expect((await run(host, { argv: ['cat', 'file'], cwd: box.project })).stdout).toBe('content');
});

test('frames come apart the same wherever the chunks end', () => {
  const mark = newMark();
  const data = fc.oneof(
    fc.string(),
    fc.nat(mark.length - 1).map((length) => mark.slice(0, length)),
  );
  fc.assert(
    fc.property(
      fc.array(fc.tuple(data, fc.stringMatching(/^[\w ]*$/))),
      fc.integer({ min: 1, max: 60 }),
      (frames, size) => {
        const bytes = Buffer.from(frames.map(([text, line]) => `${text}${mark}${line}\n`).join(''));
        const heard = [];
        let text = '';
        const onData = (piece) => {
          text += piece;
        };
        const stream = new MarkedStream(mark, onData, (line) => {
          heard.push([text, line]);
          text = '';
        });
        for (let at = 0; at < bytes.length; at += size) stream.push(bytes.subarray(at, at + size));
        expect(heard).toEqual(frames);
      },
    ),
  );
});

test('a command that is interrupted while the connection is being made again never starts', async (context) => {
  const box = await sshBox(context);
  const { host, link } = await connectTo(box);
  const abort = new AbortController();
  host.onNews(() => abort.abort(new Error('interrupted')));
  link.close();
  await expect(host.spawn({ argv: ['touch', 'ran'], cwd: box.project, signal: abort.signal })).rejects.toThrow(
    'interrupted',
  );
  expect(await host.list(box.project)).toEqual([]);
});

test('a host that has gone silent does not hold up the end of a session', async (context) => {
  const p = await farProject(await sshBox(context), {
    script: [call('Bash', { command: 'touch started; sleep 300' })],
  });
  const { child, ended } = p.start(['-p', 'go', BYPASS]);
  await until(() => p.exists('started'));
  p.box.relay.isSilent = true;
  child.kill('SIGINT');
  expect((await ended).status).toBe(130);
});
