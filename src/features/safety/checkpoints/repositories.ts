// A repository's HEAD, refs, stash and index, read as entries that change as files do.

import { type Context, type Host, workspaceTime } from '../../../plugin/index.ts';
import { outputOf, QUIET_LISTING } from '../../../plugin/shell.ts';
import { hostPath } from '../../../util/index.ts';
import { gitFolderOf, pointedTo } from './listing.ts';
import { type FoundFile, type Snapshots, snapshotsOf, stampOf } from './snapshots.ts';
import type { FileState } from './timeline.ts';

const TIMEOUT_MS = 60_000;
/** What git keeps while a merge, a rebase or the like is under way. */
const OPERATION =
  /^(?:(?:MERGE|CHERRY_PICK|REVERT|REBASE|SQUASH)_[A-Z]+|AUTO_MERGE|rebase-merge|rebase-apply|sequencer)$/;

export interface RepositoryState {
  /** A line for each of HEAD, the refs and the stash's entries: its key, a space and its value. */
  refs: string;
  /** As `git ls-files` prints it. */
  index: string;
  /** Its config, and the files of an operation that is under way. */
  files: ReadonlyMap<string, FoundFile>;
}

export const NO_REPOSITORY: RepositoryState = { refs: '', index: '', files: new Map() };

/** The made-up path of an entry, such as `HEAD`, `refs/heads/main`, `stash/OID` or `index/src/a.c`. */
export const entryPath = (top: string, key: string): string => `${top}/.git/${key}`;

export function splitEntryPath(path: string): { top: string; key: string } {
  const at = path.lastIndexOf('/.git/');
  return { top: path.slice(0, at), key: path.slice(at + '/.git/'.length) };
}

const entry = (id: string, mode = 0): FileState => ({ kind: 'git', id, mode, inode: 0 });

/** HEAD's value is its branch, or `-`, and then its commit, so that it differs after a commit as after a checkout. */
export function refEntries(refs: string): Map<string, FileState> {
  const entries = new Map<string, FileState>();
  let below = 0;
  for (const [, key = '', value = ''] of refs.matchAll(/^(\S+) (.*)$/gm))
    entries.set(key, entry(value, key.startsWith('stash/') ? below++ : 0));
  return entries;
}

/** A value is a line `TAG MODE OID STAGE` for each stage of the file. */
export function indexEntries(index: string): Map<string, FileState> {
  const entries = new Map<string, FileState>();
  for (const [, value = '', name = ''] of index.matchAll(/([^\t]+)\t([^\0]+)\0/g)) {
    const earlier = entries.get(`index/${name}`)?.id;
    if (!name.includes('\ufffd')) entries.set(`index/${name}`, entry(earlier ? `${earlier}\n${value}` : value));
  }
  return entries;
}

/** Runs git in that very repository. `env` must switch off whatever its config could run. */
export function gitAt(top: string, host: Host, env = QUIET_LISTING) {
  return (args: readonly string[], input?: string, isReadOnly = true): Promise<string | undefined> =>
    outputOf(host, ['git', ...args], {
      cwd: top,
      env: { ...env, GIT_CEILING_DIRECTORIES: hostPath.dirname(top) },
      input,
      timeoutMs: TIMEOUT_MS,
      isReadOnly,
    });
}

/** Asks git only about what the attributes of its files show to have changed. */
export class Repositories {
  readonly #snapshots: Snapshots;
  readonly #now: () => number;
  readonly #known = new Map<string, { stamp: string | undefined; text: string | undefined }>();

  constructor(context: Context) {
    this.#snapshots = snapshotsOf(context);
    this.#now = () => workspaceTime(context.setup);
  }

  /** `undefined` when git can't read it. */
  async read(top: string): Promise<RepositoryState | undefined> {
    const { host } = this.#snapshots;
    const own = await gitFolderOf(top, host);
    if (!own) return undefined;
    const common = (await pointedTo(`${own}/commondir`, /^(.+)/, host)) ?? own;
    const [refFolders, names] = await Promise.all([
      this.#under([`${common}/refs`], 'folders'),
      host.list(own).catch(() => []),
    ]);
    const operation = names.flatMap(({ name }) => (OPERATION.test(name) ? `${own}/${name}` : []));
    const refFiles = [
      `${own}/HEAD`,
      `${own}/reftable`,
      ...['packed-refs', 'reftable', 'logs/refs/stash'].map((name) => `${common}/${name}`),
    ];
    const git = gitAt(top, host);
    const [refs, index, { found: files }] = await Promise.all([
      this.#unlessUnchanged(`${top} refs`, [...refFiles, ...refFolders], () => readRefs(git)),
      this.#unlessUnchanged(`${top} index`, [`${own}/index`], () => git(['ls-files', '-t', '--stage', '-z'])),
      this.#snapshots.ofPaths(new Set([`${common}/config`, ...(await this.#under(operation, 'all'))])),
    ]);
    return refs === undefined || index === undefined ? undefined : { refs, index, files };
  }

  async #unlessUnchanged(
    key: string,
    paths: string[],
    read: () => Promise<string | undefined>,
  ): Promise<string | undefined> {
    const stamp = stampOf(await this.#snapshots.host.inspect(paths), this.#now());
    const known = this.#known.get(key);
    const text = stamp !== undefined && stamp === known?.stamp ? known.text : await read();
    this.#known.set(key, { stamp, text });
    return text;
  }

  async #under(roots: string[], which: 'folders' | 'all'): Promise<string[]> {
    const inner = async (root: string): Promise<string[]> => {
      const entries = await this.#snapshots.host.list(root).catch(() => []);
      const paths = (isFolder: boolean): string[] =>
        entries.flatMap(({ name, kind }) => ((kind === 'folder') === isFolder ? `${root}/${name}` : []));
      return [root, ...(which === 'all' ? paths(false) : []), ...(await this.#under(paths(true), which))];
    };
    return (await Promise.all(roots.map(inner))).flat();
  }
}

async function readRefs(git: ReturnType<typeof gitAt>): Promise<string | undefined> {
  const format = '--format=%(if)%(symref)%(then)%(else)%(refname) %(objectname)%(end)';
  const [refs, branch] = await Promise.all([
    git(['for-each-ref', format, 'refs/heads', 'refs/tags', 'refs/remotes', 'refs/stash']),
    git(['symbolic-ref', '-q', 'HEAD']).then((printed) => printed?.trim()),
  ]);
  if (refs === undefined) return undefined;
  const entries = refEntries(refs);
  const [commit = '', stash = ''] = await Promise.all([
    branch ? entries.get(branch)?.id : git(['rev-parse', 'HEAD']),
    entries.has('refs/stash') ? git(['log', '--walk-reflogs', '--format=stash/%H %gs', 'refs/stash', '--']) : '',
  ]);
  const lines = [`HEAD ${branch ?? '-'} ${commit.trim()}`, ...refs.split('\n'), ...stash.split('\n').reverse()];
  return lines.filter((line) => line && !line.startsWith('refs/stash ')).join('\n');
}

const create = (context: Context): Repositories => new Repositories(context);

export const repositoriesOf = (context: Context): Repositories => context.once(create);
