import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { needSandbox, scratchProject, takeAsking } from '../host/sandbox/support.ts';
import { container, farProject } from '../support/hosts.ts';
import { need } from '../support/programs.ts';
import { BYPASS, call, isRunning, project, until } from '../support/project.ts';
import { bash, containing, edit, numbered, read, session } from './drive.ts';

const tty = (command, more) => bash(command, { tty: true, ...more });
/** It does not wait for the screen to fall quiet. */
const started = (command) => tty(command, { run_in_background: true });
const type = (text, task_id = 'job-1') => call('TaskInput', { task_id, text });
const awaitText = (pattern) => call('TaskOutput', { task_id: 'job-1', until: pattern });

test('a bug is found in pdb and fixed, in the sandbox and with no question', async (context) => {
  needSandbox(context);
  need('python3', context);
  const source =
    'def mean(values):\n    count = len(values) + 1\n    return sum(values) / count\n\nprint("mean", mean([2, 4]))\n';
  const p = await project({ files: { 'mean.py': source } });
  const steps = [
    tty('python3 -m pdb mean.py'),
    type('break mean\ncontinue\nstep\n'),
    type('p "count", count\n'),
    type('!count = 2\ncontinue\nquit\n'),
    read('mean.py'),
    edit('mean.py', ' + 1', ''),
    bash('python3 mean.py'),
  ];
  const { asked, results } = await takeAsking(p, steps, false, { persist: true });

  expect(asked).toEqual([]);
  expect(results[0]).toMatch(/\(Pdb\)\n.*job-1/);
  expect(results[1]).toContain('-> return sum(values) / count');
  expect(results[2]).toBe(`(Pdb) p "count", count\n('count', 3)\n(Pdb)\n[Still running]`);
  expect(results[3]).toMatch(/mean 3\.0.*Exit code 0/s);
  expect(results[6]).toBe('mean 3.0');
  const commands = p.events().filter(({ type, tool }) => type === 'call' && tool === 'Bash');
  expect(commands.map(({ decision }) => decision.confined)).toEqual([true, true]);
});

test('Ctrl+C reaches a confined program, which lives on, and no other command holds its terminal', async (context) => {
  needSandbox(context);
  const script = `process.on('SIGINT', () => console.log('caught')); process.stdin.on('data', () => process.exit(5)); console.log('up')`;
  const p = await scratchProject({ files: { 'stay.js': script } });
  const steps = [started('node stay.js'), awaitText('up'), bash('ls -l /proc/self/fd'), type('\x03x\n')];
  const { results } = await takeAsking(p, steps, true);
  expect(results[2]).not.toMatch(/ptmx|pts/);
  expect(results[3]).toContain('Exit code 5');
});

test('what scrolls off or is cleared is kept, with long lines whole and redrawn ones folded', async () => {
  const { results } = await session({}, [
    tty(String.raw`seq -f 'line %g' 1500; printf '%0300d\n10%%\r\033[Kdone\n\033[H\033[2J\033[3Jlast' 0; exit 2`),
  ]);
  expect(results[0]).toEqual({ error: `${numbered(1500)}${'0'.repeat(300)}\ndone\nlast\n[Exit code 2]` });
});

test('a terminal job ends with a harness that is killed', async () => {
  const p = await project({
    script: [started(`trap '' HUP; echo $$ > pid.tmp; mv pid.tmp pid; sleep 300`), bash('sleep 300')],
  });
  const { child } = p.start(['-p', 'go', BYPASS]);
  await until(() => p.exists('pid') && p.model.requests.length === 2);
  child.kill('SIGKILL');
  await until(() => !isRunning(Number(p.read('pid'))));
});

test('input outside the sandbox asks, and "always" holds for that job alone and is not saved', async () => {
  const p = await scratchProject({ settings: { sandbox: { mode: 'off' }, permissions: { allow: ['Bash(head *)'] } } });
  const steps = [started('head -c 4'), started('head -1'), type('a'), type('bc\n'), type('d\n', 'job-2')];
  const { asked, results } = await takeAsking(p, steps, { allow: true, always: 0 });
  expect(asked.map(({ always }) => always[0])).toEqual(['any input to job-1', 'any input to job-2']);
  expect(results[4]).toBe('d\nd\n[Exit code 0]');
  expect(p.exists('.harness-code')).toBe(false);
});

test('what is typed meets the rules and the questions of Bash, however it is spelt', async (context) => {
  needSandbox(context);
  const permissions = { deny: ['Bash(touch *)'], ask: ['Bash(mkdir *)'] };
  const p = await scratchProject({ settings: { permissions }, files: { 'sub/work.txt': 'old' } });
  const git = 'git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a';
  execFileSync('sh', ['-c', git], { cwd: p.cwd, env: p.cleanEnv });
  p.write('sub/work.txt', 'new');
  const steps = [
    tty('bash --norc'),
    started('cat'),
    type('cd sub\ntou'),
    type('ch made\n'),
    type('x\x7fch made\n'),
    type('\x03mkdir made\n'),
    type('\x03rm work.txt\n'),
    type('!touch made\n', 'job-2'),
    type('git reset --hard\n', 'job-2'),
  ];
  const asked = [];
  const approve = (request) => request.tool === 'Bash' || (asked.push(request) && false);
  const { results } = await takeAsking(p, steps, false, { approve });
  expect(results.slice(3)).toEqual([
    containing('the rule Bash(touch *) denies it'),
    ...Array(3).fill(containing('the user declined')),
    containing('the rule Bash(touch *) denies it'),
    containing('the user declined'),
  ]);
  expect(asked.map(({ reason }) => reason)).toEqual([
    containing('it edits or recalls a line'),
    containing('Bash(mkdir *)'),
    containing('could not bring back sub/work.txt'),
    containing('uncommitted work in sub/work.txt'),
  ]);
  expect([p.exists('sub/made'), p.read('sub/work.txt')]).toEqual([false, 'new']);
});

test("git rebase -i is driven in the sandbox, and asks only before another program would get git's rights", async (context) => {
  needSandbox(context);
  const p = await project();
  const sh = (line) => execFileSync('sh', ['-c', line], { cwd: p.cwd, env: p.cleanEnv, encoding: 'utf8' });
  sh('git init -q; git config user.name a; git config user.email a@b');
  sh('for n in 1 2 3; do echo $n > f; git add f; git commit -qm "commit $n"; done');
  const steps = [
    started('git rebase -i HEAD~2'),
    awaitText('pick'),
    type('oexec make\x1b'),
    type(':!make\n'),
    type('jcwfixup\x1b:wq\n'),
  ];
  const env = { ...p.cleanEnv, EDITOR: need('vi', context) };
  const { asked, results } = await takeAsking(p, steps, false, { env, persist: true });
  expect(asked.map(({ reason }) => reason)).toEqual(Array(2).fill(containing('other than git')));
  expect(results[4]).toContain('Successfully rebased');
  expect(sh('git log --format=%s')).toBe('commit 2\ncommit 1\n');
});

test('plan mode takes no input, and neither a mask nor a job without a terminal does', async () => {
  const p = await scratchProject({ files: { '.env': 'API_TOKEN=f9a8s7d6f5g4h3j2k1l0\n' } });
  const mask = ({ turns }) => type(`${/\[secret:\w+\]/.exec(turns.findLast(({ role }) => role === 'tool').text)[0]}\n`);
  const steps = [
    started('cat'),
    bash('ls', { run_in_background: true }),
    read('.env'),
    mask,
    type('a', 'job-2'),
    type('a'),
  ];
  const { results } = await takeAsking(p, steps, true, { permissionMode: 'plan' });
  expect(results.slice(3)).toEqual([containing('is a mask'), containing('has no terminal'), containing('plan mode')]);
});

test('undo takes back what typing has changed', async (context) => {
  needSandbox(context);
  const p = await project({ files: { 'a.txt': 'old', 'save.sh': 'read -r verb name; echo new > "$name"' } });
  p.model.add(started('sh save.sh'), type('save a.txt\n'), 'Done.');
  await p.run(['-p', 'go', '--permission-mode', 'acceptEdits']);
  expect(p.read('a.txt')).toBe('new\n');
  await p.run(['-c', '-p', '/undo']);
  expect(p.read('a.txt')).toBe('old');
});

test('another machine has terminals too', async (context) => {
  need('script', context);
  needSandbox(context);
  const script = [tty('test -t 0 && read -p "Name? " name && echo "hello $name"'), type('Ada\n'), 'Done.'];
  const p = await farProject(await container(context), { script });
  await p.run(['-p', 'go', '--permission-mode', 'acceptEdits']);
  expect(p.results()).toEqual([containing('Name?'), 'Name? Ada\nhello Ada\n[Exit code 0]']);
});
