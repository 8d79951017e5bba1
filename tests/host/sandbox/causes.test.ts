// A block whose error points elsewhere has its cause named, even where the exit status is hidden.
import { beforeEach, expect, test } from 'vitest';
import { need } from '../../support/programs.ts';
import { outside } from './registry.ts';
import { bash, job, needSandbox, scratchProject, server, take, takeAsking } from './support.ts';

beforeEach((context) => needSandbox(context));

test("a socket of the user's, an earlier command's process and .git", async (context) => {
  need('git', context);
  const p = await scratchProject({ files: { 'stage.sh': 'git add stage.sh' } });
  await outside(p, 'git init');
  await server(p.path('~/db.sock'));
  const [, socket, kill, git, repl] = await take(p, [
    job('sleep 600'),
    `node -e "net.connect('${p.path('~/db.sock')}')" 2>&1 | tail -20`,
    'kill 4242; echo $?',
    'sh stage.sh | tail',
    bash('node', { tty: true }),
  ]);
  expect(socket).toContain(`Unix sockets of the user's programs, such as ${p.path('~/db.sock')}`);
  expect(kill).toMatch(/job-1 \(sleep 600\).*TaskStop/);
  expect(git).toContain('let the hook run it');
  expect(repl).not.toContain('history');
});

test('a question that outlasts its command is said to be withdrawn', async (context) => {
  need('curl', context);
  const [p, { url }] = [await scratchProject(), await server('127.0.0.2')];
  const approve = () => new Promise(() => p.write('asked', ''));
  const line = `curl -s ${url} & until [ -e asked ]; do sleep 0.02; done; kill $!; wait`;
  const { results } = await takeAsking(p, [`sh -c '${line}'`], true, {
    approve: (request) => request.title === undefined || approve(),
  });
  expect(results[0]).toMatch(/withdrawn.*longer timeout/);
});

test("pre-commit finds the user's hook repositories, and writes only to the project's store", async () => {
  const store = { '~/.cache/pre-commit/db.db': 'rows', '~/.cache/pre-commit/repo1/env/hook': ' hook' };
  const p = await scratchProject({ files: { ...store, '.pre-commit-config.yaml': '' } });
  const [seen] = await take(p, [
    `sh -c 'cd $PRE_COMMIT_HOME; cat db.db repo1/env/hook; echo > db.db; mkdir repo1/new'`,
  ]);
  expect([seen, p.read('~/.cache/pre-commit/db.db')]).toEqual(['rows hook', 'rows']);
  expect(p.exists('~/.cache/pre-commit/repo1/new')).toBe(false);
});
