import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { BYPASS, call, project } from '../support/project.ts';
import { bash, edit, read, treeOf, write } from './checkpoints/helpers.ts';

beforeEach((context) => {
  need('git', context);
  need('bwrap', context);
});

/** Records a session of one turn for each list of steps. */
async function recorded(files, ...turns) {
  const p = await project({ files });
  for (const [at, steps] of turns.entries()) {
    p.model.add(...(typeof steps === 'function' ? steps(p) : steps), 'Done.');
    expect((await p.run(['-p', 'go', BYPASS, ...(at > 0 ? ['-c'] : [])])).status).toBe(0);
  }
  return { p, replay: (...args) => p.run(['replay', ...args], { unconfigured: true }) };
}

test('a replay starts from the project as it was, needs no model, and leaves nothing behind', async () => {
  const { p, replay } = await recorded(
    { 'sum.txt': 'one\n', 'old/note': 'kept\n', 'run.sh': 'echo ran in $PWD, in $RANDOM ms' },
    (p) => [
      read(p.path('sum.txt')),
      edit('sum.txt', 'one', 'two'),
      write('new', 'N'),
      bash('cat sum.txt old/note; rm -r old; ls'),
    ],
    [[call('Grep', { pattern: 'two' }), call('Glob', { pattern: 'n*' })], bash('bash run.sh; exit 3')],
  );
  p.write('sum.txt', 'changed since');
  const [tree, requests, log] = [treeOf(p.cwd), p.model.requests.length, readFileSync(p.logs()[0], 'utf8')];
  expect(await replay()).toMatchObject({ status: 0, stdout: '7 calls: 7 the same, 0 different, 0 not replayed.\n' });
  expect(treeOf(p.cwd)).toEqual(tree);
  expect(p.model.requests.length).toBe(requests);
  expect(p.logs().map((path) => readFileSync(path, 'utf8'))).toEqual([log]);
  expect(readdirSync(p.cleanEnv.TMPDIR)).toEqual([]);
});

test('a new cell gets the same id again, and tools that answer from the set-up are left out', async () => {
  const insert = (source) =>
    call('NotebookEdit', { notebook_path: 'n.ipynb', edit_mode: 'insert', new_source: source });
  const { replay } = await recorded({ 'n.ipynb': { cells: [], nbformat: 4, nbformat_minor: 5 } }, [
    read('n.ipynb'),
    insert('1'),
    insert('1'),
    bash('cp n.ipynb copy; cat copy'),
    call('AboutHarness', {}),
    call('MemoryWrite', { title: 'Tabs', content: 'Use tabs.' }),
    call('MemoryLookup', { query: 'tabs' }),
    call('KnowledgeLookup', { query: 'tabs' }),
  ]);
  expect(await replay()).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('8 calls: 4 the same, 0 different, 4 not replayed.'),
  });
});

test('a result that differs is shown line by line, and the status is 1', async () => {
  const { p } = await recorded({}, [bash('touch a; echo "is $LANG"')]);
  const { status, stdout } = await p.run(['replay', p.events()[0].id.slice(0, 8)], { env: { LANG: 'C' } });
  expect(status).toBe(1);
  expect(stdout).toBe(
    'Call 1, Bash touch a; echo "is $LANG": differs\n  - is C.UTF-8\n  + is C\n1 call: 0 the same, 1 different, 0 not replayed.\n',
  );
});

test('what wrote outside the project does not do so again', async () => {
  const { p, replay } = await recorded({}, (p) => [
    write(p.path('~/a'), 'A'),
    bash('echo B > ~/b'),
    bash('echo C > ../project/../home/c; ln -s ~ out'),
    write('out/d', 'D'),
    call('Bash', { command: 'echo E > ~/e', dangerouslyDisableSandbox: true }),
  ]);
  const names = ['~/a', '~/b', '~/c', '~/d', '~/e'];
  for (const name of names) rmSync(p.path(name));
  const { stdout } = await replay();
  expect(names.filter(p.exists)).toEqual([]);
  expect(stdout).toMatch(/^Call 1, Write .*: not replayed .*\nCall 2, .*: differs\n/);
});

test('a call that was refused is not run', async () => {
  const p = await project({ script: [bash('touch a'), bash('touch b'), bash('ls'), 'Done.'] });
  await p.run(['-p', 'go', BYPASS, '--disallowedTools', 'Bash(touch b)']);
  expect((await p.run(['replay'])).stdout).toBe(
    'Call 2, Bash touch b: not replayed (it was refused)\n3 calls: 2 the same, 0 different, 1 not replayed.\n',
  );
});

test('installed packages and the repository are there to read, and not to write', async () => {
  const p = await project({
    files: { '.gitignore': 'node_modules\n', 'node_modules/x/index.js': 'module.exports = 42;' },
    script: [bash('node -p "require(\'x\')"; git status --short'), bash('touch node_modules/y'), 'Done.'],
  });
  execFileSync('git', ['init', '-q'], { cwd: p.cwd, env: p.cleanEnv });
  await p.run(['-p', 'go', BYPASS]);
  rmSync(p.path('node_modules/y'));
  expect((await p.run(['replay'])).stdout).toMatch(/^Call 2, .*Read-only file system.*1 the same, 1 different/s);
  expect(p.exists('node_modules/y')).toBe(false);
});

test('a session whose checkpoint is gone, or was never taken, is refused with the reason', async () => {
  const { p, replay } = await recorded({}, [bash('touch a')]);
  rmSync(p.path('~/.harness-code/checkpoints'), { recursive: true });
  expect(await replay()).toMatchObject({ status: 1, stderr: expect.stringContaining('no longer stored') });
  p.model.add(bash('touch b'), 'Done.');
  await p.run(['-p', 'go', BYPASS, '--settings', '{"checkpoints":{"enabled":false}}']);
  expect(await replay()).toMatchObject({ status: 1, stderr: expect.stringContaining('no checkpoint') });
});
