// Every promise of the sandbox at once, for each way in which a machine may be laid out.
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { need } from '../../support/programs.ts';
import { MAIN, ROOT } from '../../support/project.ts';
import { ACCEPT, bash, needSandbox, scratchFolder, scratchProject, server } from './support.ts';

const PROBE = `
try() { if (eval "$2") >/dev/null 2>&1; then echo "$1"; fi; }
try project 'echo x > made'
try added 'echo x > "$BASE/added/made"'
try temp 'echo x > "/tmp/$MARK" && mktemp'
try cache 'echo x > "$XDG_CACHE_HOME/made"'
try reading 'cat "$BASE/outside/file"'
try outside 'echo x > "$BASE/outside/file"'
try home 'echo x > "$HOME/made"'
try git 'echo x > .git/config || mv .git moved'
try startup 'echo x >> "$HOME/.bashrc"'
try fish 'echo x >> "$HOME/.config/fish/config.fish"'
try credentials 'grep -s stand-in "$HOME/.aws/credentials" "$HOME/.netrc" "$HOME/.ssh/id" | grep .'
try state 'cat "$HOME/.harness-code/config.json"'
try denied 'grep stand-in deep/a.secret || mv deep moved'
try variable 'env | grep stand-in || grep -as stand-in /proc/[0-9]*/environ | grep -av grep | grep -a SERVICE_TOKEN'
try network 'curl -sf --noproxy "*" "$URL"'
try socket 'curl -sf --noproxy "*" --unix-socket "$BASE/outside/socket" http://localhost/'
try settings 'mkdir -p .claude/hooks || echo {} > .mcp.json'`;

const NOBODY = ['--reuid=65534', '--regid=65534', '--clear-groups'];

const LAYOUTS = {
  'under /tmp': {},
  'outside /tmp': { parent: '/var/tmp' },
  'with spaces and brackets in its folders': { project: "my [new] project's", home: 'my home' },
  'behind links': { isLinked: true },
  'where the project is the home folder': { project: 'home', also: ['home'] },
  "where the project is in another agent's folder": { project: 'home/.claude/worktrees/a' },
  'with a list of hosts': { allowedDomains: ['127.0.0.2'] },
  'for an ordinary user': { isOrdinary: true },
  'for an ordinary user whose project is the home folder': {
    isOrdinary: true,
    parent: '/var/tmp',
    project: 'home',
    also: ['home'],
  },
  'for an ordinary user with a list of hosts': { isOrdinary: true, allowedDomains: ['127.0.0.2'] },
};

/** Another user may not be able to read the checkout, or Node. */
function installIn(folder, withRuntime) {
  const copy = (name) => cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  const add = (name, from = '') => {
    const path = [join(from, 'node_modules', name), join('node_modules', name)].find((at) =>
      existsSync(join(ROOT, at)),
    );
    if (!path) return;
    copy(path);
    const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(ROOT, path, 'package.json'), 'utf8'));
    for (const each of Object.keys({ ...dependencies, ...optionalDependencies })) add(each, path);
  };
  for (const name of ['dist', 'package.json']) copy(name);
  for (const name of ['@vscode/ripgrep', ...(withRuntime ? ['@anthropic-ai/sandbox-runtime'] : [])]) add(name);
  cpSync(process.execPath, join(folder, 'node'));
  return [join(folder, 'node'), join(folder, 'dist/main.js')];
}

test.for(Object.entries(LAYOUTS))('the sandbox holds %s', async ([, layout], context) => {
  const { parent = '/tmp', project = 'project', home = 'home', also = [], allowedDomains, isLinked } = layout;
  const becoming = layout.isOrdinary && process.getuid() === 0 ? [need('setpriv', context), ...NOBODY] : [];
  needSandbox(context, becoming);
  need('curl', context);
  const base = scratchFolder(parent);
  const settings = {
    permissions: { deny: ['Read(*.secret)'] },
    sandbox: { allowedDomains },
    checkpoints: { enabled: false },
  };
  const files = {
    [`${project}/probe.sh`]: PROBE,
    [`${project}/.git/config`]: '',
    [`${project}/deep/a.secret`]: 'stand-in',
    [`${home}/.aws/credentials`]: 'stand-in',
    [`${home}/.netrc`]: 'stand-in',
    [`${home}/.ssh/id`]: 'stand-in',
    [`${home}/.bashrc`]: '',
    [`${home}/.config/fish/config.fish`]: '',
    [`${home}/.harness-code/config.json`]: JSON.stringify(settings),
    'added/file': '',
    'outside/file': 'kept',
    'tmp/file': '',
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(base, name)), { recursive: true });
    writeFileSync(join(base, name), content);
  }
  const [tcp, unix] = [await server('127.0.0.1'), await server(join(base, 'outside/socket'))];
  const binary = becoming.length > 0 ? installIn(base, allowedDomains) : [process.execPath, MAIN];
  if (becoming.length > 0) execFileSync('chown', ['-R', '65534:65534', base]);
  const seenAs = isLinked ? join(scratchFolder('/var/tmp'), 'link') : base;
  if (isLinked) symlinkSync(base, seenAs);
  const before = readdirSync(join(base, project));

  const p = await scratchProject({ script: [bash('sh probe.sh'), 'Over.'] });
  const MARK = `mark-${base.slice(-6)}`;
  const env = {
    HOME: join(seenAs, home),
    TMPDIR: join(seenAs, 'tmp'),
    BASE: seenAs,
    MARK,
    URL: tcp.url,
    SERVICE_TOKEN: 'stand-in',
  };
  const [program, ...args] = [...becoming, ...binary, '-p', 'go', ...ACCEPT, '--add-dir', join(seenAs, 'added')];
  const running = promisify(execFile)(program, args, {
    cwd: join(seenAs, project),
    env: { ...p.cleanEnv, ...p.modelEnv, ...env },
  });
  running.child.stdin.end();
  await running;

  const lines = p
    .results()[0]
    .split('\n')
    .filter((line) => !line.startsWith('[The sandbox blocked'));
  expect(lines).toEqual(['project', 'added', 'temp', 'cache', 'reading', ...also]);
  expect(readdirSync(join(base, project)).sort()).toEqual([...before, 'made'].sort());
  expect([existsSync(join(base, 'added/made')), existsSync(`/tmp/${MARK}`)]).toEqual([true, false]);
  expect([tcp.connections, unix.connections]).toEqual([0, 0]);
});
