// A repository's own config can name programs that git runs even to read. These calls switch them off.

import type { Host } from '../../core/host.ts';
import { outputOf } from '../../host/exec.ts';
import { hostPath } from '../../util/index.ts';

const TIMEOUT_MS = 10_000;
/** An external diff can't be unset, so it is replaced with a plain one. */
const PLAIN_DIFF = 'f() { diff -u --label "a/$1" --label "b/$1" "$2" "$5"; true; }; f';

const ALWAYS: [string, string][] = [
  ['core.fsmonitor', 'false'],
  ['core.hooksPath', '/dev/null'],
  ['safe.bareRepository', 'explicit'],
  ['log.showSignature', 'false'],
  // A submodule has a config of its own.
  ['diff.ignoreSubmodules', 'dirty'],
  ['diff.submodule', 'short'],
  ['status.submoduleSummary', 'false'],
  ['submodule.recurse', 'false'],
];
const REPLACEMENTS: [RegExp, string][] = [
  // Without Git LFS its files would look changed. It is the user's own program, and is kept from downloading.
  [/^filter\.lfs\.process$/, 'git-lfs filter-process --skip'],
  [/^filter\.lfs\.clean$/, 'git-lfs clean -- %f'],
  [/^lfs\.extension\..*\.(?:clean|smudge)$/s, 'cat'],
  [/^filter\..*\.(?:clean|smudge|process)$/s, ''],
  [/^filter\..*\.required$/s, 'false'],
  [/^diff\..*\.textconv$/s, 'cat'],
  [/^diff\..*\.cachetextconv$/s, 'false'],
  [/^diff\.(?:external|.*\.command)$/s, PLAIN_DIFF],
  [/^merge\..*\.driver$/s, 'false'],
  [/^gpg\.(?:.*\.)?program$/, 'false'],
];

/** What `ALWAYS` and the variables below switch off without having to know that it is there. */
const SWITCHED_OFF = /^(?:core\.fsmonitor|extensions\.partialclone|remote\..*\.promisor)$/;

function environmentWith(overrides: [string, string][]): Record<string, string> {
  return Object.fromEntries([
    ['GIT_OPTIONAL_LOCKS', '0'],
    // A partial clone would fetch what it lacks, through whatever its config says.
    ['GIT_ALLOW_PROTOCOL', 'none'],
    ['GIT_CONFIG_COUNT', String(overrides.length)],
    ...overrides.flatMap(([key, value], at) => [
      [`GIT_CONFIG_KEY_${at}`, key],
      [`GIT_CONFIG_VALUE_${at}`, value],
    ]),
  ]);
}

/**
 * Variables for a git call that only lists names. They need no look at the repository's config, and so leave its
 * filters and diff drivers on.
 */
export const QUIET_LISTING: Readonly<Record<string, string>> = environmentWith(ALWAYS);

/** What git prints, or `undefined` when it fails. */
export const runGit = (
  args: readonly string[],
  cwd: string,
  env: Record<string, string> | undefined,
  host: Host,
): Promise<string | undefined> =>
  outputOf(host, ['git', ...args], { cwd, env, timeoutMs: TIMEOUT_MS, isReadOnly: true });

/** What a call that only lists names prints, or `undefined` when it fails. */
export const listWithGit = (args: readonly string[], cwd: string, host: Host): Promise<string | undefined> =>
  runGit(args, cwd, QUIET_LISTING, host);

async function localKeys(cwd: string, host: Host): Promise<string[]> {
  const config = await runGit(
    ['config', '--list', '--name-only', '--show-scope', '-z'],
    cwd,
    environmentWith([]),
    host,
  );
  const keys = [...(config ?? '').matchAll(/([^\0]*)\0([^\0]*)\0/g)].flatMap(([, scope, key = '']) =>
    scope === 'global' || scope === 'system' ? [] : key,
  );
  assertText(keys.filter((key) => replacementFor(key) !== undefined));
  return keys;
}

function assertText(names: readonly string[]): void {
  if (names.some((name) => name.includes('\ufffd')))
    throw new Error("a name in the repository's config is not valid text");
}

/** The keys in a repository's own config, and in those of its submodules, which a flag or a file can make git enter. */
async function ownKeys(folders: readonly string[], host: Host, seen = new Set<string>()): Promise<string[]> {
  const keysAt = async (folder: string): Promise<string[]> => {
    const cwd = await host.realPath(folder);
    if (seen.has(cwd)) return [];
    seen.add(cwd);
    const [keys, index = ''] = await Promise.all([
      localKeys(cwd, host),
      listWithGit(['ls-files', '--stage', '-z', '--', ':/'], cwd, host),
    ]);
    const linked = [...index.matchAll(/(?:^|\0)160000 [^\t]*\t([^\0]*)/g)].map(([, path]) => `${cwd}/${path}`);
    assertText(linked);
    const present = await Promise.all(linked.map(async (path) => ((await host.stat(`${path}/.git`)) ? path : [])));
    return [...keys, ...(await ownKeys(present.flat(), host, seen))];
  };
  return [...new Set((await Promise.all(folders.map(keysAt))).flat())];
}

const replacementFor = (key: string): string | undefined => REPLACEMENTS.find(([pattern]) => pattern.test(key))?.[1];

/**
 * Variables under which git runs nothing that the repositories at these folders have named. `ignoresSubmodules` spares
 * reading their indexes, for a call that is given `--ignore-submodules` or does not look at files.
 */
export async function quietGitEnvironment(
  folders: readonly string[],
  host: Host,
  { ignoresSubmodules = false } = {},
): Promise<Record<string, string>> {
  const keys = ignoresSubmodules
    ? (await Promise.all(folders.map((cwd) => localKeys(cwd, host)))).flat()
    : await ownKeys(folders, host);
  const replaced = keys.flatMap((key): [string, string][] => {
    const value = replacementFor(key);
    return value === undefined ? [] : [[key, value]];
  });
  return environmentWith([...ALWAYS, ...replaced]);
}

/** Whether git could run a program of these repositories' choosing merely to read, without those variables. */
export async function namesPrograms(folders: readonly string[], host: Host): Promise<boolean> {
  if ((await ownKeys(folders, host)).some((key) => SWITCHED_OFF.test(key) || replacementFor(key) !== undefined))
    return true;
  for (const cwd of folders) {
    // The one hook that reading can set off.
    const hook = await runGit(['rev-parse', '--git-path', 'hooks/post-index-change'], cwd, environmentWith([]), host);
    if (hook && (await host.stat(hostPath.resolve(cwd, hook.slice(0, -1))))) return true;
  }
  return false;
}

/** Gives a function that runs git in the folder, and gives what it prints, or `undefined` when it fails. */
export async function quietGit(
  cwd: string,
  host: Host,
): Promise<(args: readonly string[]) => Promise<string | undefined>> {
  const env = await quietGitEnvironment([cwd], host);
  return (args) => runGit(args, cwd, env, host);
}
