import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { createSession } from 'harness-code';
import { beforeEach, expect, onTestFinished } from 'vitest';
import { need } from '../../support/programs.ts';
import { endpoint, project } from '../../support/project.ts';

export { after, bash, edit, patch, read, write } from '../../tools/drive.ts';

export const needsGit = () => beforeEach((context) => void need('git', context));

/** Lets the file system's clock move on, so that what is there now is older than what comes next. */
export const age = () => sleep(40);

/** A stored session in `p`. `turn` has the model take some steps; `say` gives what a command showed. */
export async function open(p, options = {}) {
  const [shown, warnings] = [[], []];
  const session = await createSession({
    ...p.options,
    persist: true,
    permissionMode: 'bypassPermissions',
    approve: () => ({ allow: true }),
    onEvent(event) {
      if (event.type === 'show') shown.push(event.view.text ?? event.view);
      if (event.type === 'warning') warnings.push(event.text);
    },
    ...options,
  });
  onTestFinished(() => session.close());
  let count = 0;
  const prompt = async (text) => {
    const { reason, error } = await session.prompt(text);
    expect({ reason, error }).toEqual({ reason: 'done' });
  };
  return {
    session,
    warnings,
    turn(...steps) {
      p.model.add(...steps, 'Done.');
      return prompt(`turn ${++count}`);
    },
    async say(command) {
      shown.length = 0;
      await prompt(command);
      return shown[0];
    },
  };
}

/** Another session in `p`, with a model of its own, so that both can work at once. */
export async function beside(p, options = {}) {
  const model = await endpoint();
  return open({ ...p, model }, { baseURL: model.url, ...options });
}

/** A new project that holds `files`, with a session in it. */
export async function begin(files = {}, options = {}) {
  const p = await project({ files });
  return { p, ...(await open(p, options)) };
}

/** Runs a command line as the user would, behind the agent's back. */
export const shell = (p, line) =>
  execFileSync('bash', ['-ec', line], { cwd: p.cwd, env: p.cleanEnv, encoding: 'utf8', stdio: 'pipe' });

export const COMMIT = 'git -c user.name=Test -c user.email=test@example.com commit -qm files';

export const IDENTITY = { '~/.gitconfig': '[user]\nname = Test\nemail = test@example.com\n' };

/** All that git tells of a repository, without the times that it keeps. */
export function gitStateOf(p, folder = '.') {
  const commands = [
    'git symbolic-ref -q HEAD || true; git rev-parse HEAD',
    "git for-each-ref --format='%(refname) %(objectname)' refs/heads refs/tags",
    'git ls-files --stage',
    "git stash list --format='%H %gs'",
    'git config --local --list; git --no-optional-locks status | grep -v "Your branch\\|^  (\\|^$"',
  ];
  const [head, refs, index, stash, status] = shell(p, `cd ${folder}; ${commands.join("; printf '\\0'; ")}`).split('\0');
  return { head, refs, index, stash, status };
}

const contentOf = (bytes) =>
  bytes.length > 100_000 ? `${bytes.length} bytes, CRC ${crc32(bytes)}` : bytes.toString('latin1');

/** Everything under a folder: kinds, modes, bytes and where links lead. */
export function treeOf(folder, prefix = '', except = []) {
  const tree = {};
  for (const name of readdirSync(folder).filter((name) => !except.includes(name))) {
    const path = join(folder, name);
    const stats = lstatSync(path);
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isSymbolicLink()) tree[prefix + name] = `link to ${readlinkSync(path)}`;
    else if (stats.isFile()) tree[prefix + name] = `file ${mode} ${contentOf(readFileSync(path))}`;
    else Object.assign(tree, { [prefix + name]: `folder ${mode}` }, treeOf(path, `${prefix}${name}/`));
  }
  return tree;
}

/** The prompts in the latest request. */
export const promptsSent = (p) =>
  p.model.requests.at(-1).turns.flatMap(({ role, text }) => (role === 'user' && text.match(/turn \d+$/gm)) || []);
