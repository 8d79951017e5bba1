// Brings a source to this machine. Nothing that comes with it runs: no hook, filter or install script.

import { join } from 'node:path';
import { makePrivateFolder } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { exec, npmCommand } from '../../../plugin/shell.ts';
import { type JsonObject, oneLine, withoutPasswords } from '../../../util/index.ts';
import { inside, quoted, relocated } from './names.ts';
import { describeSource, gitUrlOf } from './source.ts';
import { PluginStore } from './store.ts';

const LIMIT_MS = 5 * 60_000;
const QUIET_GIT = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'gc.auto=0', 'maintenance.auto=false'];

/** Lends `use` the source's files, which are in `folder` and link to nothing outside `boundary`. */
export async function withFetched<T>(
  source: JsonObject,
  context: Context,
  use: (folder: string, boundary: string) => Promise<T>,
): Promise<T> {
  if (source.source === 'directory') {
    const folder = await context.local.realPath(String(source.path));
    return use(folder, folder);
  }
  const isGit = ['github', 'git', 'url', 'git-subdir'].includes(String(source.source));
  if (!isGit && source.source !== 'npm') {
    throw new Error(`A source of kind ${quoted(source.source)} is not supported. Install it from a folder or git.`);
  }
  const store = new PluginStore(context.local, context.setup);
  const draft = store.newCopy();
  try {
    makePrivateFolder(store.pathOf(draft));
    const scratch = await context.local.realPath(store.pathOf(draft));
    context.ui.progress(`Fetching ${describeSource(source)}`);
    const top = await (isGit ? checkOut : installPackage)(source, scratch, context);
    context.ui.progress(undefined);
    return await use(inside(top, source.source === 'git-subdir' ? source.path : '.'), top).catch((error: unknown) => {
      throw relocated(error, top, `${describeSource(source)}: `);
    });
  } finally {
    context.ui.progress(undefined);
    await store.discard(draft);
  }
}

async function checkOut(source: JsonObject, scratch: string, context: Context): Promise<string> {
  const url = gitUrlOf(source);
  const { sha, ref = 'HEAD' } = source;
  if (sha !== undefined && !/^[a-f\d]{40}$/i.test(String(sha)))
    throw new Error(`The sha ${quoted(sha)} must be a whole commit id.`);
  if (!/^\w[\w./@+-]*$/.test(String(ref))) throw new Error(`The ref ${quoted(ref)} is not a branch or a tag.`);

  const files = join(scratch, 'files');
  makePrivateFolder(files);
  // Named, because in a git hook these would otherwise be the user's own repository.
  const repository = { GIT_DIR: join(scratch, 'git'), GIT_WORK_TREE: files, GIT_INDEX_FILE: join(scratch, 'index') };
  const git = (args: string[], env: Record<string, string> = {}): Promise<void> =>
    run(
      ['git', ...QUIET_GIT.flatMap((setting) => ['-c', setting]), ...args],
      files,
      { ...repository, ...env },
      context,
    );
  await git(['init', '--quiet', '--template=']);
  // The user's own config applies here, for its credentials and mirrors.
  await git(['fetch', '--quiet', '--depth=1', '--no-tags', '--no-recurse-submodules', '--', url, String(sha ?? ref)], {
    GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file',
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_LAZY_FETCH: '1',
  });
  // But not here, where the repository's attributes could call on its filters.
  await git(['checkout', '--quiet', 'FETCH_HEAD'], { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' });
  return files;
}

async function installPackage(source: JsonObject, scratch: string, context: Context): Promise<string> {
  const [name, version] = [String(source.package), String(source.version ?? 'latest')];
  if (!/^(?:@\w[\w.-]*\/)?\w[\w.-]*$/.test(name) || !/^[\w^~<>=*][\w^~<>=*. |+-]*$/.test(version))
    throw new Error(`${quoted(`${name}@${version}`)} is not an npm package and version.`);
  const flags = ['--ignore-scripts', '--install-strategy=nested', '--no-audit', '--no-fund', '--loglevel=error'];
  if (source.registry) flags.push(`--registry=${source.registry}`);
  // npm would build a dependency that lies in git, so it is given no git.
  const argv = [...npmCommand(), 'install', ...flags, '--git=false', '--prefix', '.', `${name}@${version}`];
  await run(argv, scratch, { npm_config_update_notifier: 'false' }, context);
  return join(scratch, 'node_modules', name);
}

async function run(
  argv: string[],
  cwd: string,
  env: Record<string, string>,
  { local, signal }: Context,
): Promise<void> {
  const { code, stoppedBy, stdout, stderr } = await exec(local, argv, { cwd, env, signal, timeoutMs: LIMIT_MS });
  signal.throwIfAborted();
  if (code !== 0)
    throw new Error(
      `${argv[0]} failed: ${stoppedBy ? 'it timed out.' : oneLine(withoutPasswords(stderr || stdout), 300)}`,
    );
}
