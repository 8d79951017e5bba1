// A repository's own config can name programs that git runs even to read. These calls switch them off.
import { capture } from '../core/capture.ts';
import type { Host } from '../core/host.ts';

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
  [/^filter\..*\.(?:clean|smudge|process)$/, ''],
  [/^filter\..*\.required$/, 'false'],
  [/^diff\..*\.textconv$/, 'cat'],
  [/^diff\..*\.cachetextconv$/, 'false'],
  [/^diff\.(?:external|.*\.command)$/, PLAIN_DIFF],
  [/^gpg\.(?:.*\.)?program$/, 'false'],
];

/** Variables under which git runs nothing that the repositories at these folders have named. */
export async function quietGitEnvironment(folders: readonly string[], host: Host): Promise<Record<string, string>> {
  const overrides = [...ALWAYS];
  for (const cwd of folders) {
    const argv = ['git', 'config', '--list', '--name-only', '--show-scope', '-z'];
    const fields = (await capture(host, { argv, cwd, timeoutMs: TIMEOUT_MS }))?.split('\0') ?? [];
    for (const [at, key] of fields.entries()) {
      const value = REPLACEMENTS.find(([pattern]) => pattern.test(key))?.[1];
      if (value !== undefined && !['global', 'system'].includes(fields[at - 1] ?? '')) overrides.push([key, value]);
    }
  }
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

/** What git prints, or `undefined` when it fails. */
export async function runQuietGit(args: readonly string[], cwd: string, host: Host): Promise<string | undefined> {
  return capture(host, {
    argv: ['git', ...args],
    cwd,
    env: await quietGitEnvironment([cwd], host),
    timeoutMs: TIMEOUT_MS,
  });
}
