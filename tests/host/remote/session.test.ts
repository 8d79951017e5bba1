import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { container, farProject, sshBox } from '../../support/hosts.ts';
import { need } from '../../support/programs.ts';
import { BYPASS, call, KEY, UNMASKED } from '../../support/project.ts';

const bash = (command, more) => call('Bash', { command, ...more });
const read = (file_path) => call('Read', { file_path });
const edit = (file_path, old_string, new_string) => call('Edit', { file_path, old_string, new_string });

test.for([
  ['ssh', sshBox],
  ['a container', container],
])('a repair over %s is byte-exact, resumes, and can be undone', async ([, open], context) => {
  const before = '\ufeffexport const add = (a, b) => a - b;\r\n';
  const p = await farProject(await open(context), {
    files: { 'src/sum.mjs': before, 'AGENTS.md': 'Be brief.', 'old.txt': 'old' },
    script: [
      call('Grep', { pattern: 'a - b' }),
      read('src/sum.mjs'),
      edit('src/sum.mjs', 'a - b', 'a + b'),
      bash(`rm old.txt; cd src; node -e "import('./sum.mjs').then((m) => console.log(m.add(1, 2)))"`),
      'Done.',
    ],
  });
  expect(await p.run(['-p', 'repair it', BYPASS])).toMatchObject({ status: 0, stdout: 'Done.\n' });
  expect(p.results()).toEqual([
    expect.stringContaining('src/sum.mjs'),
    expect.stringContaining('a - b'),
    'Edited src/sum.mjs.',
    '3\n[The shell is now in src]',
  ]);
  expect(p.read('src/sum.mjs')).toBe(before.replace('-', '+'));
  expect(JSON.stringify(p.model.requests[0].body)).toContain('Be brief.');
  expect([p.logs().length, p.box.relay?.connections ?? 1]).toEqual([1, 1]);

  expect((await p.here.run(['sessions'])).stdout).toContain('There are no sessions');
  expect(await p.run(['-c', '-p', '/undo'])).toMatchObject({ status: 0 });
  expect([p.read('src/sum.mjs'), p.read('old.txt')]).toEqual([before, 'old']);
});

test('no key crosses, whether ssh or the settings would pass it on', async (context) => {
  const p = await farProject(await sshBox(context), {
    localFiles: {
      '~/.harness-code/config.json': { env: { GREETING: 'hello', ALIAS: KEY, OPENAI_API_KEY: 'sk-other' } },
    },
    script: [bash('env'), 'Done.'],
  });
  await p.run(['-p', 'go', BYPASS, ...UNMASKED], {
    env: { ANTHROPIC_API_KEY: 'sk-ant-x', ONLY_HERE: 'yes', DEPLOY_TOKEN: 'sent' },
  });
  expect(p.results()[0]).toMatch(/GREETING=hello/);
  expect(p.results()[0]).toMatch(/DEPLOY_TOKEN=sent/);
  expect(p.results()[0]).not.toMatch(new RegExp(`${KEY}|sk-ant-x|sk-other|ONLY_HERE|LC_ALL`));
});

test('rules are judged on far real paths, with ~ as the far home', async (context) => {
  const p = await farProject(await sshBox(context), {
    files: {
      '~/notes/diary': 'private',
      '~/other': 'outside',
      '.claude/settings.json': { permissions: { deny: ['Read(.env)'] } },
      '.env': 'A=1',
    },
    localFiles: { '~/.claude/settings.json': { permissions: { deny: ['Read(~/notes/**)'] } } },
    script: [read('innocent'), read('.env'), read('exit'), 'Done.'],
  });
  symlinkSync(p.path('~/notes/diary'), p.path('innocent'));
  symlinkSync(p.path('~/other'), p.path('exit'));
  await p.run(['-p', 'go']);
  expect(p.results()).toEqual([
    expect.stringContaining('Read(~/notes/**) denies it'),
    expect.stringContaining('Read(.env) denies it'),
    expect.stringContaining('outside the project'),
  ]);
});

test('trust is by host and folder', async (context) => {
  const p = await farProject(await sshBox(context), {
    files: { '.harness-code/config.json': { permissions: { allow: ['Bash(touch *)'] } } },
    script: [bash('touch a'), 'Done.', bash('touch b'), 'Done.', bash('touch c'), 'Done.'],
  });
  // The same path is trusted on this machine, which says nothing of the far one.
  await p.here.run(['trust'], { cwd: p.cwd });
  expect((await p.run(['-p', 'go'])).stderr).toContain('This folder is not trusted');
  expect((await p.run(['trust'])).stdout).toContain('permissions.allow');
  await p.run(['-p', 'go']);
  await p.here.run(['--host', p.address.replace('box', 'twin'), '-p', 'go'], { env: p.env });
  expect(['a', 'b', 'c'].map(p.exists)).toEqual([false, true, false]);
});

test('commands run in the far sandbox, and need approval where there is none', async (context) => {
  need('bwrap', context);
  const script = () => [bash('sh build.sh'), 'Done.'];
  const files = { 'build.sh': 'touch made ~/outside; mkdir .claude' };
  const p = await farProject(await sshBox(context), { files, script: script() });
  await p.run(['-p', 'go', '--permission-mode', 'acceptEdits']);
  expect(['made', '~/outside', '.claude'].map(p.exists)).toEqual([true, false, false]);

  const bare = await farProject(await sshBox(context, { without: ['bwrap'] }), { files, script: script() });
  const { stderr } = await bare.run(['-p', 'go', '--permission-mode', 'acceptEdits']);
  expect(stderr).toContain('bubblewrap is not installed on box');
  expect([bare.results()[0], bare.exists('made')]).toEqual([expect.stringMatching(/^Refused/), false]);
});

test('background jobs can be read and stopped, and none outlives the session', async (context) => {
  const flock = need('flock', context);
  const hold = (name) =>
    bash(`${flock} ${name} sh -c 'echo held; touch ${name}.held; sleep 300'`, { run_in_background: true });
  const p = await farProject(await sshBox(context), {
    script: [
      hold('a'),
      hold('b'),
      bash('until [ -e a.held -a -e b.held ]; do sleep 0.01; done'),
      call('TaskStop', { task_id: 'job-1' }),
      bash(`${flock} -n a echo free`),
      'Done.',
    ],
  });
  await p.run(['-p', 'go', BYPASS]);
  expect(p.results().slice(3)).toEqual(['held\n[Stopped]', 'free']);
  expect(execFileSync(flock, ['-n', p.path('b'), 'echo', 'free']).toString()).toBe('free\n');
});

test('a wrong address, folder, container or key gets one plain line', async (context) => {
  const p = await farProject(await sshBox(context));
  const attempt = async (address, env = p.env) => {
    const { status, stderr } = await p.here.run(['--host', address, '-p', 'go'], { env });
    return `${status} ${stderr}`;
  };
  expect(await attempt('box:/srv')).toMatch(/^2 harness: "box:\/srv" is not the address of a host\. Give ssh:.*\n$/);
  expect(await attempt('ssh://-oProxyCommand=x/')).toMatch(/^2 .*not the address/);
  expect(await attempt('ssh://box/~/nowhere')).toBe(`2 harness: There is no folder ${p.path('~/nowhere')} on box.\n`);
  expect(await attempt('ssh://nobody@box/')).toMatch(
    /^1 harness: Cannot work on ssh:\/\/nobody@box: .*Permission denied.*\n$/,
  );
  expect(await attempt('ssh://box/', { PATH: p.here.cwd })).toMatch(/^1 .*ssh is not installed here\.\n$/);
  expect(await attempt('podman://box/', { PATH: p.here.cwd })).toMatch(/^1 .*podman is not installed here\.\n$/);
});
