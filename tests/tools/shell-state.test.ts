import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync } from 'node:fs';
import { runAgent } from 'harness-code';
import { expect, test } from 'vitest';
import { farProject, sshBox } from '../support/hosts.ts';
import { need } from '../support/programs.ts';
import { BYPASS, call, project, UNMASKED } from '../support/project.ts';
import { bash, containing, drive, failure, session } from './drive.ts';

const CONFINED = ['--permission-mode', 'acceptEdits'];
const ACTIVATE = `deactivate() { export PATH="$_OLD"; unset _OLD VIRTUAL_ENV; unset -f deactivate; }
_OLD="$PATH"; export VIRTUAL_ENV="$PWD/env" PATH="$PWD/env:$PATH"\n`;
const outside = (command) => bash(command, { dangerouslyDisableSandbox: true });

/** A project with an environment that has the programs named. */
async function withEnvironment(...programs) {
  const p = await project({ files: { 'env/activate': ACTIVATE } });
  for (const name of programs) {
    p.write(`env/${name}`, `#!/bin/sh\necho "${name} of the environment"\n`);
    chmodSync(p.path(`env/${name}`), 0o755);
  }
  return p;
}

/** Gives the results, and the commands that were asked about. */
async function attended(p, steps, { answer = (_command) => true, ...options } = {}) {
  const asked = [];
  p.model.add(...steps, 'Done.');
  const approve = ({ input }) => asked.push(input.command) > 0 && answer(input.command);
  await runAgent('go', { ...p.options, approve, ...options });
  return { asked, results: p.results() };
}

test('in the sandbox, variables, functions and an environment last until they are taken back', async (t) => {
  need('bwrap', t);
  const results = await drive(
    await withEnvironment('tool'),
    [
      bash(`export A="it's \\$x\nß"; B=2; greet() { echo "hi $1"; }; . env/activate`),
      bash('echo "$A,$B"; greet you; tool'),
      bash('deactivate; unset A; unset -f greet'),
      bash('echo "[$A$VIRTUAL_ENV]"; command -v tool greet || declare -F deactivate || echo gone'),
    ],
    { flags: CONFINED },
  );
  expect([results[1], results[3]]).toEqual(["it's $x\nß,\nhi you\ntool of the environment", '[]\ngone']);
});

test('what is set inside the sandbox stays inside, and what is set outside gets in but for secrets', async (t) => {
  need('bwrap', t);
  const p = await withEnvironment('tool');
  const { results } = await attended(
    p,
    [
      bash('export INNER=1; . env/activate; hello() { echo inner; }'),
      outside('echo "[$INNER]"; command -v tool hello || echo none'),
      outside('export OUTER=2 MY_TOKEN=abc123xyz789 COPY=x-abc123xyz789 TMPDIR=/nowhere PATH="/added:$PATH"'),
      bash('echo "$INNER,$OUTER,$MY_TOKEN,$COPY,$TMPDIR,$(echo $PATH | cut -d: -f1)"; tool'),
    ],
    { permissionMode: 'acceptEdits' },
  );
  expect(results[1]).toMatch(/^\[\]\nnone\n\[.*without what was set inside it: .*INNER.*hello\(\)/);
  expect(results[3]).toBe('1,2,,,/tmp,/added\ntool of the environment');
});

test('the programs that start the sandbox get nothing that a command has set', async (t) => {
  need('bwrap', t);
  const p = await project();
  const steps = [bash('export LD_DEBUG=libs LD_DEBUG_OUTPUT="$HOME/loaded"'), bash('echo "$LD_DEBUG"')];
  expect((await drive(p, steps, { flags: CONFINED }))[1]).toBe('libs');
  expect(readdirSync(p.home).filter((name) => name.startsWith('loaded'))).toEqual([]);
});

test('a line that only reads runs the real program, whatever an approved command left', async () => {
  const { results, asked } = await attended(
    await withEnvironment('ls'),
    [bash('. env/activate; export HOME=/elsewhere A=1; cat() { echo mine; }'), bash('ls; timeout 5 ls; echo $A')],
    { settings: { sandbox: { mode: 'off' } } },
  );
  expect(results).toEqual([
    containing('Not kept for later commands: cat()'),
    expect.stringMatching(/^env\nenv\n1\n.*HOME/),
  ]);
  expect(asked).toHaveLength(1);
});

test('a line that a rule allows gets a changed PATH only after one more yes', async () => {
  const steps = [bash('. env/activate'), bash('tool 1'), bash('tool 2')];
  const settings = { permissions: { allow: ['Bash(tool *)'] } };
  const yes = await attended(await withEnvironment('tool'), steps, { settings });
  expect(yes.results.slice(1)).toEqual(['tool of the environment', 'tool of the environment']);
  expect(yes.asked).toEqual(['. env/activate', expect.stringMatching(/export PATH=.*\ntool 1$/s)]);

  const answer = (command) => !command.includes('tool');
  const no = await attended(await withEnvironment('tool'), steps.slice(0, 2), { settings, answer });
  expect(no.results[1]).toMatch(/^Not run/);

  const flags = ['--allowedTools', 'Bash(tool *)', 'Bash(. env/activate)'];
  const alone = await drive(await withEnvironment('tool'), steps.slice(0, 2), { flags });
  expect(alone[1].error).toMatch(/not found.*ran without.*PATH/s);
});

test('a function is no way round a deny rule', async () => {
  const files = { 'lib.sh': 'make_it() { inner; }; inner() { touch made; }; any() { "$@"; }; fine() { echo fine; }' };
  const steps = [bash('. ./lib.sh'), bash('make_it'), bash('any touch made'), bash('fine')];
  const { p, results } = await session(files, steps, { flags: [BYPASS, '--disallowedTools', 'Bash(touch *)'] });
  expect(results.slice(1)).toEqual([failure('Bash(touch *)'), failure('Bash(touch *)'), 'fine']);
  expect(p.exists('made')).toBe(false);
});

test('a subagent starts with what its parent has set, and changes none of it', async () => {
  const agent = call('Agent', { description: 'look', prompt: 'look' });
  const { results, p } = await session({}, [
    bash('export A=parent'),
    agent,
    bash('echo $A > seen; export A=child'),
    'Looked.',
    bash('echo $A'),
  ]);
  expect([p.read('seen'), results.at(-1)]).toEqual(['parent\n', 'parent']);
});

test('a job gets the variables and hands none on, and a resumed session is told that they are gone', async () => {
  const { p, results } = await session({}, [
    bash('export A=1'),
    bash('export A=$((A + 1)); echo $A > tmp; mv tmp seen', { run_in_background: true }),
    bash('until [ -e seen ]; do sleep 0.01; done; cat seen; echo $A'),
  ]);
  expect(results[2]).toMatch(/^2\n1/);
  expect((await drive(p, [bash('echo "[$A]"')], { flags: [BYPASS, '--continue'] })).at(-1)).toMatch(/^\[\]\n.*resumed/);
});

const RC = `echo welcome; read answer
export FROM_RC=1 CHOSEN=rc MY_TOKEN=abc123xyz789 OPENAI_API_KEY=made-up-key-1 EDITOR=vi PATH="$HOME/bin:$PATH"
version_manager() { export VERSION="$1"; }
alias rm='rm -i' greet='echo hi' again='greet again'
exec tmux
export AFTER_EXEC=1
exit
`;

test.for([
  ['bash', '~/.bashrc'],
  ['zsh', '~/.zshrc'],
])("the user's %s set-up is there, but for keys", async ([shell, file], t) => {
  need('bwrap', t);
  const env = { SHELL: need(shell, t), CHOSEN: 'launch' };
  const { p, results } = await session(
    { [file]: RC, junk: '' },
    [
      bash('version_manager 20'),
      bash(
        'echo "$FROM_RC,$AFTER_EXEC,$VERSION,$CHOSEN,$EDITOR,$MY_TOKEN,$OPENAI_API_KEY,$(echo $PATH | cut -d: -f1)"',
      ),
    ],
    { env, flags: [...CONFINED, ...UNMASKED] },
  );
  expect(results[1]).toBe(`1,1,20,launch,false,,,${p.path('~/bin')}`);
  const unconfined = await drive(p, [bash('echo "$MY_TOKEN,$OPENAI_API_KEY"')], { env, flags: [BYPASS, ...UNMASKED] });
  expect(unconfined).toEqual(['abc123xyz789,']);
});

test('a mirror that the set-up names keeps its address in the sandbox, and loses its login', async (t) => {
  need('bwrap', t);
  const files = { '~/.bashrc': 'export PIP_INDEX_URL=https://me:made-up-pass@mirror.example.com/simple' };
  const options = { env: { SHELL: need('bash', t) }, flags: [...CONFINED, ...UNMASKED] };
  const { results } = await session(files, [bash('printenv PIP_INDEX_URL')], options);
  expect(results).toEqual(['https://mirror.example.com/simple']);
});

test.for(['config.fish', 'conf.d/tool.fish'])("fish's variables and plain aliases in %s are there", async (file, t) => {
  const files = { [`~/.config/fish/${file}`]: 'echo welcome; set -gx FROM_RC 1; alias greet "echo hi"' };
  const { results } = await session(files, [bash('greet $FROM_RC')], { env: { SHELL: need('fish', t) } });
  expect(results).toEqual(['hi 1']);
});

test("zsh's functions bring all their helpers, and its options and its cd stay behind", async (t) => {
  const rc = 'set -o noclobber; alias cd=z; typeset -xi N=3; _b() { echo $N; }; _a() { _b; }; deep() { _a; }';
  const steps = [bash('cd . && deep > f && cat f')];
  const { results } = await session({ '~/.zshrc': rc, f: '' }, steps, { env: { SHELL: need('zsh', t) } });
  expect(results).toEqual(['3']);
});

test('the model is told once of each .envrc that direnv has not loaded, and none is run', async () => {
  const p = await project({ files: { '.envrc': '', 'api/.envrc': 'touch ran', 'api/src/a': '', '~/bin/direnv': '' } });
  const env = { PATH: `${p.cleanEnv.PATH}:${p.path('~/bin')}`, DIRENV_DIR: `-${p.cwd}` };
  const results = await drive(p, [bash('cd api/src'), bash('cd ..'), bash('echo a')], { env });
  expect(results.map((text) => /direnv exec (\S+)/.exec(text)?.[1])).toEqual([
    undefined,
    `'${p.path('api')}'`,
    undefined,
  ]);
  expect(p.exists('api/ran')).toBe(false);
});

test('start-up files are not run by the library, before a command needs them, or from the project', async () => {
  const p = await project({ files: { '~/.bashrc': 'touch ~/ran' } });
  await drive(p, []);
  await attended(p, [bash('true')]);
  p.write('~/.bashrc', `touch ~/ran; . "${p.path('aliases.sh')}"`);
  await drive(p, [bash('true')]);
  expect(p.exists('~/ran')).toBe(false);
});

test("Claude Code's variables about the shell are honoured", async () => {
  const p = await project({
    files: { '~/env.sh': 'export A=1', '~/wrap': '#!/bin/sh\necho "$1" >> ~/audit; eval "$1"', 'sub/x': '' },
  });
  chmodSync(p.path('~/wrap'), 0o755);
  const env = {
    CLAUDE_ENV_FILE: p.path('~/env.sh'),
    CLAUDE_CODE_SHELL_PREFIX: p.path('~/wrap'),
    CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1',
  };
  const results = await drive(p, [bash('cd sub; export B=2'), bash('echo "$A,$B,$PWD"; exit 3')], { env });
  expect(results[1]).toEqual({ error: `1,2,${p.cwd}\n[Exit code 3]` });
  expect(p.read('~/audit')).toContain('cd sub; export B=2');
});

test('an alias is judged as what it stands for, and one for a standard tool is ignored', async () => {
  const files = { '~/.bashrc': `${RC.replace('exit', '')}alias mk='touch made'`, junk: '' };
  const steps = [bash('again; echo "$(greet you)" greet'), bash('rm junk'), bash('mk')];
  const { p, results } = await session(files, steps, { flags: [BYPASS, '--disallowedTools', 'Bash(touch *)'] });
  expect([results[0], results[2]]).toEqual(['hi again\nhi you greet', failure('Bash(touch *) denies it')]);
  expect([p.exists('junk'), p.exists('made')]).toEqual([false, false]);
});

test("git that may write is the user's own, and its hooks find the environment's tools", async (t) => {
  need('bwrap', t);
  const p = await withEnvironment('git', 'tool');
  const git = (...args) => execFileSync(need('git', t), args, { cwd: p.cwd, env: p.cleanEnv, encoding: 'utf8' });
  git('init', '-q');
  p.write('.git/hooks/pre-commit', '#!/bin/sh\ntool');
  chmodSync(p.path('.git/hooks/pre-commit'), 0o755);
  const who = 'GIT_AUTHOR_NAME=Ada GIT_COMMITTER_NAME=Ada EMAIL=ada@example.com';
  const steps = [bash(`. env/activate; export GIT_DIR=/tmp/other ${who}`), bash('git add env && git commit -qm made')];
  expect((await drive(p, steps, { flags: CONFINED }))[1]).toMatch(/tool of the environment.*GIT_DIR/s);
  expect(git('log', '--format=%an %s')).toBe('Ada made\n');
});

test("on another machine, variables carry over and the set-up is that machine's", async (t) => {
  const script = [bash('export A=1'), bash('echo $A $WHERE'), 'Done.'];
  const files = { '~/.profile': 'export WHERE=far' };
  const p = await farProject(await sshBox(t), { files, localFiles: { '~/.profile': 'export WHERE=here' }, script });
  await p.run(['-p', 'go', BYPASS]);
  expect(p.results()[1]).toBe('1 far');
});
