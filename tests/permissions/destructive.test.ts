import { beforeEach, expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { bash, commitAll, judged, lines } from './helpers.ts';

beforeEach((context) => void need('git', context));

const files = { 'src/edited.txt': 'a', 'lib/clean.txt': 'a', '.gitignore': 'build\n', 'build/out': '' };

async function dirty(options) {
  const p = await judged({ files, links: { alias: 'src' }, allow: ['Bash'], ...options });
  commitAll(p);
  p.write('src/edited.txt', 'changed');
  p.write('new/draft.txt', 'new');
  return p;
}

test.each([
  [
    'src/edited.txt',
    lines`
      git reset --hard
      git reset --har HEAD
      git -C lib reset --hard
      git checkout -- src/edited.txt
      git checkout .
      git checkout -f main
      git checkout --pathspec-from-file=list
      git switch --discard-changes main
      git restore src
      git restore -sSTABLE src
      git restore --staged --worktree .
      git rm -rf src
      cd src && git restore edited.txt
      ls && sudo git reset --hard
      rm -rf src
      rm -rf s*
      rm -rf alias/
      cd .. && rm -r project/src`,
  ],
  ['new/', ['git clean -fd', 'git clean -fd -enode_modules', 'rm -R new']],
])('under a broad rule, what would destroy %s asks and names it', async (name, commands) => {
  const p = await dirty();
  for (const command of commands) {
    const { answer, reason } = await p.verdict(command);
    expect.soft(`${answer}: ${reason}`, command).toBe(`askPerson: it would destroy uncommitted work in ${name}`);
  }
});

test("what destroys work that can't be listed asks too", async () => {
  const cases = lines`
    git stash drop
    git stash clear
    git clean -fdx
    git worktree remove --force x
    git -C "$x" reset --hard
    git --work-tree=x reset --hard
    rm -rf .
    rm -rf "$x"`;
  expect(await (await dirty()).commandsNot('askPerson', cases)).toEqual([]);
});

test('the same commands run when nothing is at stake', async () => {
  const cases = lines`
    git checkout main
    git checkout -b new
    git restore lib
    git restore --staged src
    git reset --soft HEAD
    git rm -rf lib
    git clean -nd
    rm -rf build lib missing`;
  expect(await (await dirty()).commandsNot('run', cases)).toEqual([]);
});

test('a rule that spells the command out lets it through, and so does a bypass', async () => {
  const p = await dirty({ allow: ['Bash(git *)', 'Bash(git reset --hard)'] });
  expect(await p.commandsNot('run', ['git reset --hard', 'git reset --hard && git status'])).toEqual([]);
  expect(await p.commandsNot('askPerson', ['git reset --hard HEAD', 'git reset --hard; git clean -fd'])).toEqual([]);
  expect(await p.commandsNot('run', ['git clean -fd'], 'bypassPermissions')).toEqual([]);
});

test('in the sandbox the model may remove untracked files, but not changes', async () => {
  const p = await dirty({ allow: [], sandbox: {}, mode: 'acceptEdits' });
  expect((await p.verdict('rm -rf new')).answer).toBe('run');
  expect((await p.verdict('rm -rf src')).answer).toBe('askPerson');
});

test('when git fails to tell what is uncommitted, it asks, though not outside a repository', async () => {
  const p = await dirty();
  p.write('.git/index', 'damaged');
  for (const line of ['git reset --hard', 'rm -rf src'])
    expect(await p.verdict(line)).toMatchObject({
      answer: 'askPerson',
      reason: expect.stringContaining('could not say'),
    });
  expect((await (await judged({ files, allow: ['Bash'] })).verdict('rm -rf src')).answer).toBe('run');
});

test('with nobody to ask, the work survives and the model is told which files', async () => {
  const p = await project({ files, script: [bash('git reset --hard'), 'ok'] });
  commitAll(p);
  p.write('src/edited.txt', 'changed');
  await p.run(['-p', 'go', '--allowedTools', 'Bash(git *)', '--sandbox', 'off']);
  expect(p.results()[0]).toMatch(/^Refused.*src\/edited\.txt/);
  expect(p.read('src/edited.txt')).toBe('changed');
});
