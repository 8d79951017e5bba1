import { posix } from 'node:path';
import type { Host } from '../../core/host.ts';
import { outputOf } from '../../host/exec.ts';
import { asOnDisk, mayHaveLookAlike } from '../../host/look-alike.ts';
import { isInRepository, statIfAllowed } from '../../host/repository.ts';
import { isWithin } from '../../util/index.ts';
import type { Policy } from '../policy.ts';
import type { PathPattern } from './path-pattern.ts';
import type { Rule, Rules } from './rule.ts';

/** A search of the project is good for this long. */
const FRESH_MS = 5000;
const TIMEOUT_MS = 20_000;
const MAX_COMMITS = 2000;

const aboutReading = ({ deny, ask }: Rules): Rule[] =>
  [...deny, ...ask].filter(({ tool, paths }) => tool === 'read' && paths);

const mayMatchIn = (folder: string, { fixed, roots }: PathPattern): boolean =>
  (fixed ? [fixed] : roots).some((root) => isWithin(root, folder) || isWithin(folder, root));

const RIPGREP_FLAGS = '--no-config --files --hidden --null --no-messages --glob=!{.git,node_modules} --no-ignore';
/** It names the folder itself first, since its status can't tell one unreadable folder from not having run. */
const FIND = 'find . ( -name .git -o -name node_modules ) -prune -o ( -name . -o -type f ) -print0';

async function filesIn(folder: string, host: Host): Promise<string[]> {
  if ((await statIfAllowed(folder, host))?.kind !== 'folder') return [];
  const ripgrep = await host.ripgrep();
  const argv = ripgrep ? [ripgrep, ...RIPGREP_FLAGS.split(' '), '.'] : FIND.split(' ');
  const options = { cwd: folder, timeoutMs: TIMEOUT_MS, isReadOnly: true, statuses: [0, 1, 2] };
  const names = (await outputOf(host, argv, options))?.split('\0');
  if (!names || !(ripgrep || names.shift() === '.'))
    throw new Error(
      `Not run: Read rules hide files, and listing ${folder} with ${ripgrep ? 'ripgrep' : 'find'} to look for them failed or took over ${TIMEOUT_MS / 1000}s.`,
    );
  return names.filter(Boolean).map((name) => posix.join(folder, name));
}

/**
 * Lists what `Read` rules deny or ask about, and rejects when it can't tell. A pattern with wildcards is looked for in
 * the project's folders only.
 */
export function listDeniedFiles(rules: Rules, folders: readonly string[], host: Host): Policy['deniedFiles'] {
  let latest: { key: string; at: number; files: Promise<string[]> } | undefined;

  return () => {
    const reading = aboutReading(rules);
    const patterns = reading.flatMap(({ paths }) => paths ?? []);
    const search = async (): Promise<string[]> => {
      const relevant = folders.filter((folder) =>
        patterns.some((pattern) => !pattern.fixed && mayMatchIn(folder, pattern)),
      );
      const all = (await Promise.all(relevant.map((folder) => filesIn(folder, host))))
        .flat()
        .filter((path) => patterns.some(({ matches }) => matches(path)));
      const fixed = await Promise.all(
        patterns.flatMap(({ fixed }) => (fixed && mayHaveLookAlike(fixed) ? asOnDisk(fixed, host) : (fixed ?? []))),
      );
      const existing = await Promise.all(
        fixed.map(async (path) => ((await statIfAllowed(path, host)) ? host.realPath(path) : [])),
      );
      return [...existing.flat(), ...all.filter((path) => !fixed.some((folder) => isWithin(folder, path)))];
    };
    const key = reading.map(({ text }) => text).join();
    if (latest?.key !== key || Date.now() - latest.at > FRESH_MS) {
      latest = { key, at: Date.now(), files: search() };
      latest.files.catch(() => (latest = undefined));
    }
    return latest.files;
  };
}

/** The names in a repository's history, good for as long as its refs stay as they are. */
const histories = new WeakMap<Policy, { refs: string; names: string }>();

/** The denied files that git, run in this folder, has in its index or in recent commits. */
export async function deniedInHistory(
  folder: string,
  policy: Policy,
): Promise<{ top: string; paths: string[] } | 'unknown'> {
  const none = { top: folder, paths: [] };
  const { deny, ask } = policy.rules;
  if ([...deny, ...ask].some(({ tool, specifier }) => tool === 'read' && specifier === undefined)) return 'unknown';
  const patterns = aboutReading(policy.rules).flatMap(({ paths }) => paths ?? []);
  if (patterns.length === 0) return none;
  const git = await (await import('../git/quiet.ts')).quietGit(folder, policy.workspace);
  const refs = await git(['rev-parse', '--show-toplevel', '--all', '--revs-only', 'HEAD']);
  // A repository that gave no answer this time may well give one to the command.
  if (refs === undefined) return (await isInRepository(folder, policy.workspace)) ? 'unknown' : none;
  const top = refs.split('\n', 1)[0];
  if (!top || !patterns.some((pattern) => mayMatchIn(top, pattern))) return none;

  const known = histories.get(policy);
  const log = `log --all --reflog --root -n${MAX_COMMITS} --format= --name-only --no-renames -z`.split(' ');
  const [tracked, names] = await Promise.all([
    git(['-C', top, 'ls-files', '-z']),
    known?.refs === refs ? known.names : git(['-C', top, ...log]),
  ]);
  if (tracked === undefined || names === undefined) return 'unknown';
  histories.set(policy, { refs, names });
  const isDenied = (name: string): boolean =>
    name !== '' && patterns.some(({ matches }) => matches(posix.join(top, name)));
  const denied = [...new Set(`${tracked}\0${names}`.split('\0'))].filter(isDenied);
  return { top, paths: denied.map((name) => posix.join(top, name)) };
}
