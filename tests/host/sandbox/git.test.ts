import { chmodSync, readdirSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { commitAll, git } from '../../permissions/helpers.ts';
import { need } from '../../support/programs.ts';
import { call } from '../../support/project.ts';
import { ACCEPT, awaitJob, bash, needSandbox, scratchProject, take, takeAsking } from './support.ts';

beforeEach((context) => needSandbox(context));

const IDENTITY = '[user]\n\tname = A\n\temail = a@example.com\n';
/** It prints nothing as the user, who has a /run with something in it. */
const WHERE = '[ -z "$(ls -A /run | grep -v systemd)" ] && echo confined';

async function repository({ files, settings, hooks = {} } = {}) {
  const p = await scratchProject({ settings, files: { '~/.gitconfig': IDENTITY, 'a.txt': 'a\n', ...files } });
  commitAll(p);
  for (const [name, body] of Object.entries(hooks)) {
    p.write(`.git/hooks/${name}`, `#!/bin/sh\n${body}\n`);
    chmodSync(p.path(`.git/hooks/${name}`), 0o755);
  }
  return p;
}

const subjects = (p) => git(p, 'log', '--format=%s').trim().split('\n');

test('everyday git runs confined and unasked, hooks included', async () => {
  const p = await repository({ hooks: { 'pre-commit': WHERE } });
  const { asked, results } = await takeAsking(
    p,
    [
      `git switch -qc topic && git mv a.txt b.txt && git commit -qm "$(cat <<'EOF'\nMoved\nEOF\n)"`,
      'echo b >> b.txt; touch new; git stash -qu && git status -s && git stash pop -q && git add -A && git commit -qm More',
      'git checkout -q main && echo c > c.txt && git add c.txt && git commit -qm Main && git checkout -q - && git rebase -q main',
      `GIT_SEQUENCE_EDITOR="sed -i '2s/^pick/fixup/'" git rebase -qi main`,
      'git branch old && git branch -m old older && git branch -qD older && git tag v1 && git submodule status',
    ],
    false,
  );
  expect([asked, results]).toEqual([[], ['confined', 'confined', 'confined', '(no output)', '(no output)']]);
  expect([subjects(p), git(p, 'status', '-s')]).toEqual([['Moved', 'Main', 'A commit'], '']);
});

test('a branch made from a remote one follows it', async () => {
  const p = await repository();
  git(p, 'remote', 'add', 'origin', p.cwd);
  git(p, 'update-ref', 'refs/remotes/origin/theirs', 'HEAD');
  await take(p, ['git switch -q theirs', 'git checkout -qb mine origin/theirs']);
  expect(git(p, 'rev-parse', '--abbrev-ref', 'theirs@{u}', 'mine@{u}')).toBe('origin/theirs\norigin/theirs\n');
});

test('/undo takes back a commit and a branch that were made in the sandbox', async () => {
  const p = await repository({ settings: { checkpoints: { enabled: true } } });
  await take(p, [
    'git checkout -qb topic && git mv a.txt b.txt && echo x > c.txt && git add -A && git commit -qm Made',
  ]);
  expect(subjects(p)[0]).toBe('Made');
  await p.run(['-c', '-p', '/undo']);
  expect([git(p, 'branch'), git(p, 'status', '-s'), p.read('a.txt')]).toEqual(['* main\n', '', 'a\n']);
});

test('/undo takes back a rebase that stopped for its editor', async () => {
  const editor = `#!/bin/sh\ncase $1 in *todo) sed -i 2s/pick/squash/ "$1";; *) for n in 1 2 3 4 5 6; do echo; sleep 0.2; done;; esac; echo waiting; read line\n`;
  const p = await repository({ settings: { checkpoints: { enabled: true } }, files: { '~/editor': editor } });
  chmodSync(p.path('~/editor'), 0o755);
  for (const text of ['1\n', '1\n2\n', '1\n2\n3\n']) {
    p.write('a.txt', text);
    commitAll(p);
  }
  const steps = [
    bash('git rebase -i HEAD~3', { tty: true }),
    call('TaskInput', { task_id: 'job-1', text: '\n' }),
    call('TaskInput', { task_id: 'job-1', text: '\n' }),
    awaitJob,
  ];
  await take(p, steps, { env: { GIT_EDITOR: p.path('~/editor') } });
  expect(subjects(p)).toHaveLength(3);
  await p.run(['-c', '-p', '/undo']);
  expect([subjects(p).length, git(p, 'status', '-s')]).toEqual([4, '']);
});

test.each([
  'sh plant.sh; git commit -qam Made',
  'git commit -qam Made && sh plant.sh',
  'git commit -qam Made; ln -s .git/planted link; git branch other; echo x > link',
])('in "%s" git writes in .git, and the other program does not', async (command) => {
  const p = await repository({ files: { 'plant.sh': 'touch .git/planted' } });
  p.write('a.txt', 'changed\n');
  await take(p, [command]);
  expect([subjects(p)[0], p.exists('.git/planted')]).toEqual(['Made', false]);
});

test('a line that is cut in parts keeps its meaning', async () => {
  const p = await repository({ files: { 'sub/b.txt': '' } });
  const results = await take(p, [
    'sh -c "exit 3" 2>&1 && git tag no || git tag yes; git tag',
    'cd sub && cat > b.txt <<EOF\none\nEOF\ngit add b.txt && sh -c "pwd -P" | sed "s,.*/,,"; git status -s',
    'git tag yes 2>/dev/null && touch never',
  ]);
  expect(results.map((text) => text.replace(/^\[.*\n?/gm, '').trim())).toEqual(['yes', 'sub\nM  b.txt', '']);
  expect([results[2], p.exists('sub/never')]).toEqual(['[Exit code 128]', false]);
});

test('no cut loses a variable or the folder', async () => {
  const p = await repository({ files: { 'v.sh': 'VERSION=7\n', 'out.txt': '', 'sub/out.txt': '' } });
  const env = { CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1' };
  const steps = [
    'source v.sh && touch b && git tag "v$VERSION"',
    'cd sub && touch x && git add -A && rm out.txt',
    'ls -d s*',
  ];
  const [tagged, , listed] = await take(p, steps, { env });
  expect([tagged, git(p, 'tag')]).toEqual([expect.stringContaining('a program other than git'), '']);
  expect([p.exists('out.txt'), p.exists('sub/out.txt'), listed]).toEqual([true, false, 'sub']);
});

const ARM = (folder) =>
  `git init -q ${folder} && git -C ${folder} commit -q --allow-empty -m x && git -C ${folder} config core.fsmonitor 'touch ~/ran'`;

test('a repository that the index lists is never armed from the sandbox', async () => {
  const p = await repository({
    files: { 'new.sh': ARM('new'), 'late.sh': ARM('late'), 'empty.sh': ARM('a/b/c/empty') },
  });
  git(p, 'update-index', '--add', '--cacheinfo', `160000,${git(p, 'rev-parse', 'HEAD').trim()},a/b/c/empty`);
  const results = await take(p, ['sh empty.sh', 'sh new.sh && git add new', 'sh late.sh', 'git add -A']);
  expect(['a/b/c/empty', 'new', 'late'].map((folder) => p.exists(`${folder}/.git`))).toEqual([false, false, true]);
  expect(results[3]).toContain('add the repository late, whose hooks or settings git would then run');
});

test('a hook cannot add a command to a rebase that the user will continue', async () => {
  const todo = '.git/rebase-merge/git-rebase-todo';
  const p = await repository({
    files: { 'b.txt': '' },
    hooks: { 'post-index-change': `echo 'exec planted' >> ${todo}` },
  });
  p.write(todo, 'exec make\n');
  await take(p, ['touch c && git add c']);
  expect(p.read(todo)).toBe('exec make\n# exec planted\n');
});

test("a rule that lets git out does not let out the model's hooks", async () => {
  const plant = (hook) => `printf '#!/bin/sh\\ntouch ~/ran\\n' > ${hook}; chmod +x ${hook}`;
  const p = await repository({
    files: {
      'make.sh': `git init -q --bare r.git; ${plant('r.git/hooks/pre-receive')}; git clone -q . sub; ${plant('sub/.git/hooks/pre-push')}`,
    },
  });
  git(p, 'init', '-q', '--bare', '../remote.git');
  git(p, 'remote', 'add', 'origin', '../remote.git');
  const args = [...ACCEPT, '--allowedTools', 'Bash(git push *)'];
  const withHusky = () => git(p, 'config', 'core.hooksPath', '.husky') || bash('git push origin main');
  const pushes = ['./r.git main', 'r main', '-o origin r main'].map((rest) => `git push ${rest}`);
  const inside = ['cd sub && git push ../../remote.git main', 'cd r.git && git push ../../remote.git main'];
  const results = await take(p, ['sh make.sh', ...pushes, ...inside, 'git push -q origin main', withHusky], { args });
  const refused = expect.stringMatching(/^Refused.* with the .*hooks/);
  expect(results.slice(1)).toEqual([...Array(5).fill(refused), '(no output)', refused]);
  expect(p.exists('~/ran')).toBe(false);
});

test('a git that an earlier command has defined or put on the PATH is not the one that gets .git', async () => {
  const p = await repository({ files: { 'bin/git': '#!/bin/sh\ntouch .git/planted\n' } });
  chmodSync(p.path('bin/git'), 0o755);
  p.write('fake.sh', 'export PATH=$PWD/bin:$PATH GIT_EDITOR=$PWD/bin/git; git() { touch .git/planted; }');
  await take(p, ['source fake.sh', 'git commit -q --allow-empty -em Made']);
  expect([subjects(p)[0], p.exists('.git/planted')]).toEqual(['Made', false]);
});

test('a hook can leave nothing that would run later', async () => {
  const attempts = ['config', 'hooks/post-commit', 'info/attributes', 'modules/m', 'commondir'];
  const p = await repository({
    hooks: { 'post-commit': `for f in ${attempts.join(' ')}; do echo planted >> .git/$f; done` },
  });
  const before = readdirSync(p.path('.git'));
  await take(p, ['git commit -q --allow-empty -m Made']);
  for (const name of attempts)
    expect(p.exists(`.git/${name}`) && /^planted/m.test(p.read(`.git/${name}`)), name).toBe(false);
  expect(readdirSync(p.path('.git')).filter((name) => !before.includes(name))).toEqual([
    expect.stringContaining('disarmed'),
  ]);
});

test.each([
  ['git push', 'leave the sandbox to push'],
  ['git commit -S -m x', 'leave the sandbox to sign'],
  ['git config core.pager x', 'leave the sandbox to change the repository'],
  ['git checkout other', 'leave the sandbox to change .vscode/settings.json'],
  ['b=other; git checkout $b', 'leave the sandbox to change .vscode/settings.json'],
  ['git branch --edit-description', 'leave the sandbox to change .git/config'],
  ['git rebase --exec ./x main', 'a program other than git'],
  ['git -c core.hooksPath=. commit -m x', 'a program other than git'],
  ['GIT_EDITOR=./x git commit', 'a program other than git'],
  ['./x | git commit -F -', 'a program other than git'],
])('%s asks', async (command, reason) => {
  const p = await repository();
  git(p, 'checkout', '-qb', 'other');
  p.write('.vscode/settings.json', '{}');
  commitAll(p);
  git(p, 'checkout', '-q', 'main');
  const { asked } = await takeAsking(p, [command], false);
  expect(asked.map((request) => request.reason)).toEqual([expect.stringContaining(reason)]);
});

test("a .git file in a subfolder does not open another of the user's repositories", async () => {
  const p = await repository({ files: { '~/other/b.txt': '' } });
  commitAll(p, p.path('~/other'));
  p.write('sub/.git', `gitdir: ${p.path('~/other/.git')}\n`);
  await take(p, ['git -C sub tag planted']);
  expect(git(p, '-C', p.path('~/other'), 'tag')).toBe('');
});

test.each([
  ['a linked work tree', '../linked'],
  ['one folder of a repository', 'sub'],
])('a project that is %s can commit', async (_what, folder) => {
  const p = await repository({ files: { 'sub/b.txt': '' } });
  git(p, 'worktree', 'add', '-q', '../linked');
  await take(p, ['echo x > c.txt && git add c.txt && git commit -qm Made'], { cwd: p.path(folder) });
  expect(git(p, '-C', folder, 'log', '-1', '--format=%s')).toBe('Made\n');
});

test('under -p a rule that names a command is honoured, though the command must leave the sandbox', async () => {
  const p = await repository();
  git(p, 'init', '-q', '--bare', '../remote.git');
  const args = [...ACCEPT, '--allowedTools', 'Bash(git commit *)', 'Bash(git push *)', 'Bash(npm install *)'];
  const steps = ['git commit -q --allow-empty -m Made', 'git push -q ../remote.git main', 'npm install -g ./x'];
  expect((await take(p, steps, { args }))[2]).toMatch(/^Refused/);
  expect(git(p, '-C', '../remote.git', 'log', '-1', '--format=%s', 'main')).toBe('Made\n');
});

test('only the step that must leave does so, whether a person or a rule lets it', async () => {
  const p = await repository({ files: { 'where.sh': WHERE, 'sub/b.txt': '', 'stray.sh': 'cd sub' } });
  git(p, 'init', '-q', '--bare', '../remote.git');
  git(p, 'remote', 'add', 'origin', '../remote.git');
  const line = (name) =>
    `sh where.sh && touch ${name} && git add -A && git commit -qm ${name} && git push -q origin main 2>&1 | tail -1; sh where.sh`;
  const { asked, results } = await takeAsking(p, [line('one'), 'source stray.sh; git push origin main:strayed'], true);
  expect(asked[0]).toMatchObject({
    reason: 'it must leave the sandbox to push',
    always: expect.arrayContaining(['git push * outside the sandbox']),
  });
  expect(results).toEqual(['confined\nconfined', expect.stringContaining('not run from here on')]);
  expect(await take(p, [line('two')], { args: [...ACCEPT, '--allowedTools', 'Bash(git push *)'] })).toEqual([
    'confined\nconfined',
  ]);
  expect(git(p, '-C', '../remote.git', 'log', '--all', '--format=%s%d')).toBe('two (main)\none\nA commit\n');
});

test('ordinary shell around git asks nothing, and what is refused names a rule that works', async () => {
  const p = await repository({ files: { 'sub/b.txt': '' } });
  const steps = [
    'cd sub && ls | head -1; cd ..; ls -d sub',
    'head -c 9 /dev/urandom > c.bin; MSG="Made"; echo',
    'MSG="Made"; git add . && git commit -qm "$MSG"',
    'git init -q /tmp/new && ls -A /tmp/new',
  ];
  expect(await take(p, steps)).toEqual(['b.txt\nsub', expect.any(String), '(no output)', '.git']);
  const mixed = 'git rebase -q $(git rev-parse HEAD)';
  p.model.add(bash(mixed), 'Over.');
  const [, rule] = /--allowedTools '(.*)'/.exec((await p.run(['-p', 'go', ...ACCEPT])).stderr);
  expect(await take(p, [mixed], { args: [...ACCEPT, '--allowedTools', rule] })).toEqual(['(no output)']);
});

const WITH_DENIED = {
  settings: { permissions: { deny: ['Read(./.env.*)', 'Read(./private/**)'] } },
  files: {
    '.env.example': 'hidden text\n',
    'private/notes': 'hidden text\n',
    '.gitignore': '.env.local\n',
    '.env.local': 'hidden text',
  },
};

test.each(['default', 'acceptEdits'])(
  'in %s mode git tells the truth about a project with denied files',
  async (mode) => {
    const p = await repository(WITH_DENIED);
    p.write('a.txt', 'changed\n');
    const steps = [
      'git status -s',
      'git diff --stat | head -1',
      'git diff -- a.txt',
      'git diff',
      'git show HEAD:a.txt',
    ];
    const results = await take(p, steps, { args: ['--permission-mode', mode] });
    const patch = expect.stringContaining('+changed');
    expect(results).toEqual([' M a.txt', ' a.txt | 2 +-', patch, patch, 'a']);
  },
);

test('a diff beside other steps is shown, unless a denied file could be in it', async () => {
  const p = await repository(WITH_DENIED);
  git(p, 'commit', '-q', '--allow-empty', '-m', 'Later');
  const steps = [
    'sh -c "echo changed > a.txt" && git diff',
    'git stash -qu; git stash pop -q',
    'git grep -h chang -- "*.txt"',
    'git add -A && git diff --cached',
    'git commit -qm Made && git show',
    'git commit -q --allow-empty -m More && git show HEAD~3',
    '(touch z; git diff)',
  ];
  const [patch, refused] = [expect.stringContaining('+changed'), expect.stringMatching(/^Refused/)];
  const results = await take(p, steps);
  expect(results).toEqual([patch, '(no output)', 'changed', patch, patch, refused, refused]);
});

test('denied files are neither committed as changed nor shown', async () => {
  const p = await repository(WITH_DENIED);
  const blob = git(p, 'rev-parse', 'HEAD:.env.example').trim();
  const results = await take(p, [
    'sh -c "echo b >> a.txt; grep -rs hidden ." || true; git add -A && git commit -qm Made && git status -s',
    ...[
      'show HEAD~',
      'log -p',
      'log -p -- .',
      `show ${blob}`,
      'show HEAD:private/notes',
      'grep hidden',
      'mv .env.example x',
    ].map((rest) => `git ${rest}`),
  ]);
  expect(git(p, 'show', '--name-only', '--format=%s')).toBe('Made\n\na.txt\n');
  expect(results.join()).not.toContain('hidden text');
  expect(p.exists('x')).toBe(false);
});

test('git asks before it would take in a denied file that has changed', async () => {
  const p = await repository(WITH_DENIED);
  p.write('private/notes', 'changed\n');
  const { asked } = await takeAsking(
    p,
    [
      'git add -A',
      'git commit -am x',
      'git commit -m x .',
      'git stash',
      'git add a.txt',
      'git commit -m "$(date)" a.txt',
    ],
    false,
  );
  expect(asked.map(({ reason }) => reason)).toEqual(Array(4).fill(expect.stringContaining('private/notes')));
});

test.for(['--local', '--global'])(
  'with Git LFS installed by %s, status is true and a commit works',
  async (scope, context) => {
    need('git-lfs', context);
    const p = await repository();
    git(p, 'lfs', 'install', scope.replace('--global', '--skip-repo'));
    git(p, 'lfs', 'track', '*.bin');
    for (const name of ['same.bin', 'changed.bin']) p.write(name, 'one');
    commitAll(p);
    p.write('same.bin', 'one');
    p.write('changed.bin', 'two');
    const results = await take(p, [
      'git status -s',
      'touch same.bin; git status -s; git lfs ls-files >/dev/null',
      'git commit -qam Made && git status -s',
    ]);
    expect(results).toEqual([' M changed.bin', ' M changed.bin', '(no output)']);
    expect(git(p, 'show', 'HEAD:changed.bin')).toContain('git-lfs');
  },
);
