import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { need } from '../../support/programs.ts';
import { BYPASS, call, until } from '../../support/project.ts';
import { needsGit } from '../checkpoints/helpers.ts';
import { open } from '../open.ts';
import { ACCEPT, agent, bash, cast, committed, HANG, write } from './support.ts';

needsGit();

const ISOLATED = agent('CHILD', { isolation: 'worktree' });
const apply = ({ raw }) => call('ApplyChanges', { name: /\w{8}-agent-1/.exec(raw)[0] });

test('a child works on the project as it stands, and its changes arrive only when applied', async () => {
  const files = { a: 'one\n', gone: 'x', 'bin é': Buffer.from([0, 1]), '.gitignore': 'out\n' };
  const work = bash("cat a new; echo three >> a; rm gone; printf '\\0\\377' > 'bin é'; echo y > made; touch out");
  let before = '';
  const look = (request) => {
    before = p.read('a');
    return apply(request);
  };
  const p = await cast({ TOP: [ISOLATED, look, 'Over.'], CHILD: [work, 'REPORT'] }, { files });
  const git = committed(p);
  p.write('a', 'two\n');
  p.write('new', 'untracked\n');
  await p.run(['-p', 'TOP', ...ACCEPT]);

  expect([p.resultsOf('CHILD'), before]).toEqual([['two\nuntracked'], 'two\n']);
  expect(p.resultsOf('TOP')[0]).toMatch(
    /^REPORT.* a +\| +1 \+.*4 files changed.*not kept: out.*Read \S+\.patch for the diff/s,
  );
  expect(p.resultsOf('TOP')[0]).not.toContain('three');
  expect([p.read('a'), p.read('bin é', 'hex'), p.read('made'), p.exists('gone')]).toEqual([
    'two\nthree\n',
    '00ff',
    'y\n',
    false,
  ]);
  expect([
    git('worktree', 'list').trim().split('\n').length,
    git('diff', '--cached'),
    p.exists('.harness-code'),
  ]).toEqual([1, '', false]);
});

test("the project's rules, questions and protected paths hold in the copy, and the project is out of reach", async () => {
  const reach = () => [
    call('Read', { file_path: 'secret' }),
    bash('cat secret'),
    write('.git'),
    write(p.path('direct')),
    write('asked'),
  ];
  const p = await cast({ TOP: [ISOLATED, 'Over.'], CHILD: [reach, 'x'] }, { files: { secret: 'HIDDEN' } });
  committed(p);
  await p.run(['-p', 'TOP', '--disallowedTools', 'Read(./secret)']);
  expect(p.resultsOf('CHILD')).toEqual(
    ['denies', 'No such file', /protected|read/i, 'in a copy', 'nobody to ask'].map((why) =>
      expect.stringMatching(why),
    ),
  );
});

test('applying goes through the gate, and /undo takes it back', async () => {
  const p = await cast({ TOP: [ISOLATED, apply, apply, 'Over.'], CHILD: [write('made'), 'x'] }, { files: { a: '' } });
  committed(p);
  const answers = [true, false, true];
  const session = await open(p, { persist: true, approve: () => answers.shift() });
  await session.prompt('TOP');
  expect(p.resultsOf('TOP').slice(1)).toEqual([expect.stringContaining('declined'), 'Applied to made.']);
  await session.prompt('/undo');
  expect([p.exists('made'), p.exists('.harness-code')]).toEqual([false, false]);
});

test('a resumed agent finds its work again, after its end and after a crash', async () => {
  const again = agent('more', { resume: 'agent-1' });
  const p = await cast(
    {
      TOP: [ISOLATED, again, again, apply, 'Over.'],
      CHILD: [bash('echo 1 >> a'), 'x', bash('echo 2 >> a'), HANG, bash('echo 3 >> a'), 'x'],
    },
    { files: { a: '' } },
  );
  committed(p);
  const { child, ended } = p.start(['-p', 'TOP', BYPASS]);
  await until(() => p.asked.CHILD.length === 4);
  child.kill('SIGKILL');
  await ended;
  await p.run(['-c', '-p', 'again', BYPASS]);
  expect(p.read('a')).toBe('1\n2\n3\n');
});

test('outside a repository the model is told why there is no worktree', async () => {
  const p = await cast({ TOP: [ISOLATED, 'Over.'] });
  await p.run(['-p', 'TOP']);
  expect(p.resultsOf('TOP')[0]).toContain('needs a git repository');
});

test('a denied file is not copied, so no other agent can read it there', async () => {
  const files = { a: '', secret: 'HIDDEN' };
  const p = await cast({ TOP: [ISOLATED, 'Over.'], CHILD: [() => look(), 'x'] }, { files });
  let copied: string[] = [];
  const look = () => {
    const folder = p.path('.harness-code/worktrees');
    copied = readdirSync(`${folder}/${readdirSync(folder).find((name) => name.endsWith('agent-1'))}`);
    return 'x';
  };
  committed(p);
  p.write('untracked', 'HIDDEN');
  await p.run(['-p', 'TOP', '--disallowedTools', 'Read(./secret),Read(./untracked)']);
  expect(copied.sort()).toEqual(['.git', 'a']);
});

test('a worktree is made while a sandboxed job runs, and is out of its reach', async (context) => {
  need('bwrap', context);
  const script = 'until [ -e .harness-code/worktrees ]; do sleep 0.01; done; touch .harness-code/worktrees/x';
  const job = call('Bash', { command: 'sh job.sh', run_in_background: true });
  const waited = call('TaskOutput', { task_id: 'job-1', block: true });
  const CHILD = [call('Write', { file_path: 'b', content: 'B' }), 'REPORT'];
  const p = await cast({ TOP: [job, ISOLATED, waited, 'Over.'], CHILD }, { files: { 'job.sh': script } });
  committed(p);
  await p.run(['-p', 'TOP', ...ACCEPT]);
  expect(p.resultsOf('TOP')).toMatchObject({
    1: expect.stringContaining('REPORT'),
    2: expect.stringContaining('Read-only file system'),
  });
});

test("tidying up after a patch leaves a sandboxed job's protection in place", async (context) => {
  need('bwrap', context);
  const files = { 'job.sh': 'touch on; until [ -e go ]; do sleep 0.01; done; mkdir -p .harness-code/x; touch off' };
  const job = call('Bash', { command: 'sh job.sh', run_in_background: true });
  const after = (name, step) => (request) => until(() => p.exists(name)).then(() => step(request));
  const go = () => p.write('go', '') ?? until(() => p.exists('off')).then(() => 'Over.');
  const p = await cast({ TOP: [ISOLATED, job, after('on', apply), go], CHILD: [write('made'), 'x'] }, { files });
  committed(p);
  await p.run(['-p', 'TOP', ...ACCEPT]);
  expect([p.exists('off'), p.exists('.harness-code/x')]).toEqual([true, false]);
});

test('a patch that came with the project cannot copy a file past its rule', async () => {
  const patch = 'diff --git a/secret b/open\nsimilarity index 100%\ncopy from secret\ncopy to open\n';
  const files = { secret: 'HIDDEN', '.harness-code/worktrees/x.patch': patch };
  const p = await cast({ TOP: [call('ApplyChanges', { name: 'x' }), 'Over.'] }, { files });
  committed(p);
  await p.run(['-p', 'TOP', ...ACCEPT, '--disallowedTools', 'Read(./secret)']);
  expect([p.exists('open'), p.resultsOf('TOP')[0]]).toEqual([false, expect.stringContaining('no agent')]);
});

test('work in a repository that the agent made is not removed with the worktree', async () => {
  const make = 'git init -q sub; cd sub; echo work > f; git add f; git -c user.name=a -c user.email=a@b commit -qm f';
  const p = await cast({ TOP: [ISOLATED, 'Over.'], CHILD: [bash(make), 'x'] }, { files: { a: '' } });
  committed(p);
  await p.run(['-p', 'TOP', BYPASS]);
  expect(p.read(`${/still in (\S+):/.exec(p.resultsOf('TOP')[0])?.[1]}/sub/f`)).toBe('work\n');
});

test('a worktree that a crash left half made or half removed does not take the place of its patch', async () => {
  const again = ({ raw }) => {
    const tree = `.harness-code/worktrees/${/\w{8}-agent-1/.exec(raw)[0]}`;
    git('worktree', 'add', '--detach', '--quiet', tree);
    return agent('more', { resume: 'agent-1' });
  };
  const p = await cast(
    { TOP: [ISOLATED, again, apply, 'Over.'], CHILD: [write('made'), 'x', 'x'] },
    { files: { a: '' } },
  );
  const git = committed(p);
  await p.run(['-p', 'TOP', BYPASS]);
  expect(p.exists('made')).toBe(true);
});

test('an agent starts in a subfolder that git does not keep', async () => {
  const p = await cast(
    { TOP: [ISOLATED, 'Over.'], CHILD: [bash('basename "$PWD"'), 'x'] },
    { files: { '.gitignore': 'sub', 'sub/a': '' } },
  );
  committed(p);
  await p.run(['-p', 'TOP', BYPASS], { cwd: 'sub' });
  expect(p.resultsOf('CHILD')).toEqual(['sub']);
});
