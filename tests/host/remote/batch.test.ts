import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ACCEPT, bash, HANG, write } from '../../features/agents/support.ts';
import { textIn } from '../../features/open.ts';
import { container, farProject, sshBox } from '../../support/hosts.ts';
import { BYPASS, until } from '../../support/project.ts';

const PROMPT = 'ITEM<{item}>';
const itemOf = (request) => /ITEM<(.*)>/.exec(textIn(request))[1];
const doing = (act) => (request) => (request.turns.some(({ role }) => role === 'tool') ? 'ok' : act(itemOf(request)));

/** The project is on `first`. `batch` spreads over that and a container, whose project is at `there`. */
async function twoHosts(first, context, step, options) {
  const second = await container(context);
  const p = await farProject(first, { script: Array(100).fill(step), ...options });
  const other = `podman://box${second.project}`;
  renameSync(`${second.bin}/docker`, `${second.bin}/podman`);
  const env = { PATH: `${second.bin}:${p.env.PATH}` };
  const batch = (...args) => p.start(['batch', ...args, '--host', other], { env });
  return { ...p, other, batch, there: (name) => `${second.project}/${name}` };
}

test("items are spread over the hosts, each under its host's rules", async (context) => {
  const p = await twoHosts(
    await sshBox(context),
    context,
    doing((item) => write(`${item}.out`)),
    { files: { 'b.txt': '' }, localFiles: { list: 'a\n', 'local.txt': '' } },
  );
  p.here.write(p.there('.claude/settings.json'), { permissions: { deny: ['Edit(*.out)'] } });
  const { status, stdout } = await p.batch(PROMPT, '--items', 'list', '--glob', '*.txt', ...ACCEPT).ended;
  expect(stdout).toContain(`- a on ${p.address}: ok\n- b.txt on ${p.other} (a call was refused): ok`);
  expect([status, p.exists('a.out')]).toEqual([0, true]);

  expect((await p.run(['batch', PROMPT, '--items', 'list', ...ACCEPT])).stdout).toContain('- a: ok');
});

test('what a crash cuts off is unknown, and goes on where it was only when asked to', async (context) => {
  let hangs = true;
  const work = doing((item) => bash(`echo ${item} >>done`));
  const p = await twoHosts(await container(context), context, (request) =>
    hangs && request.result !== undefined ? HANG : work(request),
  );
  const { child, ended } = p.batch(PROMPT, 'a', 'b', 'c', '--jobs', '2', BYPASS);
  await until(() => p.model.requests.length === 4);
  child.kill('SIGKILL');
  await ended;
  hangs = false;

  expect((await p.here.run(['batch', 'resume'])).stderr).toContain('is spread over hosts');
  const limited = await p.batch('resume', BYPASS, '--max-turns', '1').ended;
  expect([limited.status, limited.stdout]).toEqual([3, expect.stringContaining('1 failed, 2 with outcome unknown')]);
  expect((await p.batch('resume', '--retry-unknown', BYPASS).ended).status).toBe(0);
  expect([p.read('done'), p.here.read(p.there('done'))]).toEqual(['a\nc\n', 'b\n']);
});

test('a host that goes out of reach takes no more items, and the other does the rest', async (context) => {
  const work = doing((item) => bash(`echo ${item} >>done${item === 'a' ? '; sleep 300' : ''}`));
  const p = await twoHosts(await sshBox(context), context, work);
  const { ended } = p.batch(PROMPT, 'a', 'b', 'c', 'd', '--jobs', '2', BYPASS);
  await until(() => p.exists('done'));
  p.box.relay.close();
  const { status, stdout, stderr } = await ended;
  expect(stdout).toContain(`3 of 4 done, 1 with outcome unknown.\n\nCut off:\n- a on ${p.address}: Outcome unknown`);
  expect([status, stderr]).toEqual([1, expect.stringContaining('--retry-unknown')]);
  expect([p.read('done'), p.here.read(p.there('done'))]).toEqual(['a\n', 'b\nc\nd\n']);
});
