// Nothing tells which process wrote a file. So a change that came about during a call is weighed against what the call said.
import type { Host } from '../../core/host.ts';
import { foldersUp, hostPath, isWithin } from '../../core/paths.ts';
import type { Activity } from './activity.ts';
import { entryPath, indexEntries, type RepositoryState, splitEntryPath } from './repositories.ts';
import { type Change, EVIDENCE, type Evidence, isOfGit } from './timeline.ts';

const QUICK_MS = 1000;
const MAX_SCRIPT_BYTES = 256 * 1024;
const WORD = /[\p{L}\p{N}_.@+-]+/gu;
const WRITES = /write|append|truncat|save|dump|rename|unlink|remove|delete|\brm|\bmv\b|copy|--fix|open\(.*['"][wa]/i;
/** Editors write these all the time. */
const OF_AN_EDITOR = /\/\.idea\/|\/\.[^/]+\.sw[a-p]$/;
const LEAVES_INDEX = /^(?:branch|tag|push|fetch|config|remote|worktree|clean)$/;
const LEAVES_HEAD =
  /^(?:add|rm|mv|restore|apply|update-index|stash|branch|tag|push|fetch|config|remote|worktree|clean)$/;

export interface Observation {
  changes: readonly Change[];
  repositories: ReadonlyMap<string, RepositoryState>;
  /** When the calls were last seen running. */
  time: number;
}

/** The changes that may be these calls' doing, each with the best evidence for that. */
export async function attribute(seen: Observation, activities: readonly Activity[], host: Host): Promise<Change[]> {
  if (seen.changes.length === 0) return [];
  const judges = await Promise.all(activities.map((activity) => judgeFor(activity, seen, host)));
  const found = new Map(seen.changes.map((change) => [change.path, best(judges.map((judge) => judge(change)))]));
  // A folder goes with what is in it, and a hard link with the file.
  const byInode = new Map<number, Evidence | undefined>();
  for (const { path, before } of seen.changes) {
    const evidence = found.get(path);
    if (before?.kind === 'file') byInode.set(before.inode, best([evidence, byInode.get(before.inode)]));
    for (const folder of evidence && !isOfGit({ path }) ? foldersUp(hostPath.dirname(path)) : [])
      if (found.has(folder)) found.set(folder, best([evidence, found.get(folder)]));
  }
  return seen.changes.flatMap((change) => {
    const evidence = best([found.get(change.path), change.before && byInode.get(change.before.inode)]);
    return evidence ? { ...change, evidence: evidence === 'named' ? undefined : evidence } : [];
  });
}

const best = (all: (Evidence | undefined)[]): Evidence | undefined => EVIDENCE.find((one) => all.includes(one));

/** Gives `undefined` for a change that the call can't have made. */
type Judge = (change: Change) => Evidence | undefined;

async function judgeFor(activity: Activity, seen: Observation, host: Host): Promise<Judge> {
  const { isOpen, git, readOnly, isJob, hasFailed } = activity;
  const targets = new Set(activity.targets);
  const byPath = new Map(seen.changes.map((change) => [change.path, change]));
  const cameOrWent = (path: string): boolean => {
    const change = byPath.get(path);
    return change !== undefined && change.before?.kind !== change.after?.kind;
  };
  const words = await wordsOf(
    activity,
    seen.changes.every(({ path }) => targets.has(path)),
    host,
  );
  const isQuick = !isJob && seen.time - activity.from < QUICK_MS;
  const byChance: Evidence = isQuick ? 'quick' : 'none';
  const isCheckedOut = checkedOutBy(git, seen, byPath);

  const ofGit = ({ path, before, after }: Change): Evidence | undefined => {
    if (git.length === 0) return isOpen ? byChance : undefined;
    const { top, key } = splitEntryPath(path);
    if (key.startsWith('stash/')) return git.includes('stash') ? 'named' : 'none';
    if (key.startsWith('index/')) return git.every((name) => LEAVES_INDEX.test(name)) ? 'none' : 'named';
    if ((before ?? after)?.kind !== 'git') return 'named';
    // HEAD and the branches that it was on go together.
    const head = byPath.get(entryPath(top, 'HEAD'));
    const [left, reached] = [head?.before, head?.after].map((state) => state?.id?.split(' ')[0] ?? '');
    const isOfHead = key === 'HEAD' || key === left || key === reached;
    const isSpelt = (ref = ''): boolean => words.all.has(hostPath.basename(ref));
    const isNamed = isOfHead
      ? !git.every((name) => LEAVES_HEAD.test(name)) || (git.includes('branch') && left !== reached && isSpelt(reached))
      : isSpelt(key);
    return isNamed ? 'named' : isOpen ? byChance : 'none';
  };

  return (change) => {
    const { path } = change;
    const lineage = foldersUp(path);
    if (readOnly?.some((locked) => isWithin(locked, path))) return undefined;
    if (isOfGit(change)) return ofGit(change);
    if (lineage.some((above) => targets.has(above) && (above === path || cameOrWent(above))))
      return hasFailed ? 'none' : 'named';
    if (isCheckedOut(change)) return 'named';
    const isUnderTarget = lineage.some((above) => targets.has(above));
    const leadsToTarget = change.after?.kind === 'folder' && activity.targets.some((target) => isWithin(path, target));
    if (leadsToTarget && !change.before) return 'named';
    if (!isOpen && !isUnderTarget) return git.length > 0 && !OF_AN_EDITOR.test(path) ? 'none' : undefined;
    const isMentioned = lineage.some((above) => {
      const name = hostPath.basename(above);
      if (cameOrWent(above)) return words.all.has(name);
      return words.writing.has(name) && (above === path || (!change.after && isUnderTarget));
    });
    if (isMentioned) return 'mentioned';
    return OF_AN_EDITOR.test(path) ? undefined : byChance;
  };
}

/** Tells the files that git wrote or removed: the index moved with them, or they are now just as it has them. */
function checkedOutBy(
  git: readonly string[],
  seen: Observation,
  byPath: Map<string, Change>,
): (change: Change) => boolean {
  if (git.every((name) => LEAVES_INDEX.test(name) || name === 'add' || name === 'commit')) return () => false;
  const indexes = [...seen.repositories].map(([top, { index }]) => ({ top, entries: indexEntries(index) }));
  return ({ path, after }) =>
    indexes.some(({ top, entries }) => {
      const key = `index/${hostPath.relative(top, path)}`;
      return byPath.has(entryPath(top, key)) || (!!after?.id && !!entries.get(key)?.id?.includes(after.id));
    });
}

/** The words of a call and of the scripts that it runs, and apart those of the statements that look like writing. */
async function wordsOf(
  { text, scripts }: Activity,
  isNeedless: boolean,
  host: Host,
): Promise<Record<'all' | 'writing', Set<string>>> {
  const read = async (path: string): Promise<string> => {
    const info = await host.stat(path);
    return info?.kind === 'file' && info.size <= MAX_SCRIPT_BYTES
      ? Buffer.from(await host.readFile(path)).toString()
      : '';
  };
  const sources = isNeedless ? [] : [text, ...(await Promise.all(scripts.map((path) => read(path).catch(() => ''))))];
  const statements = sources.flatMap((source) => source.split(/[\n;]|&&/));
  const writing = statements.map((line) =>
    WRITES.test(line) ? line : (line.match(/(?<![=-])>\s*\S+/g) ?? []).join(' '),
  );
  const among = (lines: string[]): Set<string> => new Set(lines.join(' ').match(WORD));
  return { all: among(statements), writing: among(writing) };
}
