import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { ProcessInfo } from '../core/host.ts';
import { attempt, sleep } from '../util/index.ts';

const TERM_GRACE_MS = 1000;
const POLL_MS = 10;
const FEW_IDS = 32;
/** The kernel's flag for a process on its way out, which for a sandbox's first process takes a while. */
const EXITING = 0x4;

interface ProcessRow {
  pid: number;
  name: string;
  state: string;
  parent: number;
  group: number;
  session: number;
}

function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(process.platform === 'win32' ? group : -group, signal);
  } catch {
    return false;
  }
}

function isGroupAlive(leader: number): boolean {
  return signalGroup(leader, 0);
}

/** Whether anything in the leader's session still runs, in its first group or in another. */
export function isTreeAlive(leader: number): boolean {
  if (process.platform !== 'linux') return isGroupAlive(leader);
  // This is asked after every command. Until process ids wrap around, those below the leader's need no look.
  const newest = Number(attempt(() => readFileSync('/proc/loadavg', 'latin1'))?.split(' ')[4]);
  // Nothing else has been started since, on the whole machine.
  if (newest === leader && !existsSync(`/proc/${leader}`)) return false;
  const hasGroup = isGroupAlive(leader);
  const table = processTable(!hasGroup && newest >= leader ? idsFrom(leader + 1, newest) : undefined);
  // A sandbox's first process only waits for the others, and outlives the last of them by a moment.
  const isSpent = ({ pid, name, parent }: ProcessRow): boolean =>
    name === 'bwrap' && ![pid, parent].includes(leader) && !table?.some((row) => row.parent === pid);
  return table?.some((row) => row.session === leader && !isSpent(row)) ?? hasGroup;
}

/** Trying a few ids costs less than listing them all. */
function idsFrom(first: number, last: number): string[] | undefined {
  if (last - first >= FEW_IDS) return allIds()?.filter((id) => Number(id) >= first);
  return Array.from({ length: last - first + 1 }, (_, at) => String(first + at)).filter((id) =>
    existsSync(`/proc/${id}`),
  );
}

const allIds = (): string[] | undefined => attempt(() => readdirSync('/proc'))?.filter(Number);

/** Living processes, where the system lists them in files. Zombies are left out: a container may never reap them. */
function processTable(ids?: string[]): ProcessRow[] | undefined {
  if (process.platform !== 'linux') return undefined;
  return (ids ?? allIds())?.flatMap((pid) => {
    const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, 'latin1'));
    const [state, parent, group, session, , , flags] = stat?.slice(stat.lastIndexOf(')') + 2).split(' ') ?? [];
    if (!state || state === 'Z' || Number(flags) & EXITING) return [];
    const name = stat?.slice(stat.indexOf('(') + 1, stat.lastIndexOf(')')) ?? '';
    return { pid: Number(pid), name, state, parent: Number(parent), group: Number(group), session: Number(session) };
  });
}

/** The leader's session, and all that has left it but descends from it. */
function familyOf(leader: number): ProcessRow[] {
  const table = processTable() ?? [];
  const family = new Set(table.filter((row) => row.session === leader));
  for (const member of family) {
    for (const row of table) if (row.parent === member.pid) family.add(row);
  }
  return [...family];
}

/** The leader's group, and those that its descendants have made: `timeout` and job control both leave the first. */
const groupsUnder = (leader: number): number[] => [...new Set([leader, ...familyOf(leader).map((row) => row.group)])];

export function processesUnder(leader: number): ProcessInfo[] | undefined {
  if (process.platform !== 'linux') return undefined;
  return familyOf(leader).map(({ pid, state }) => ({
    argv: (attempt(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8')) ?? '').split('\0').slice(0, -1),
    cwd: attempt(() => readlinkSync(`/proc/${pid}/cwd`)),
    isBusy: state === 'R' || state === 'D',
  }));
}

export function killTree(leader: number): void {
  if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(leader), '/t', '/f']);
  else for (const group of groupsUnder(leader)) signalGroup(group, 'SIGKILL');
}

/** Asks everything under `leader` to end, and kills what has not done so in time. */
export async function stopTree(leader: number): Promise<void> {
  if (process.platform === 'win32') return killTree(leader);
  const groups = groupsUnder(leader);
  const anyAlive = (): boolean =>
    groups.some(isGroupAlive) && (processTable()?.some((row) => groups.includes(row.group)) ?? true);

  for (const group of groups) signalGroup(group, 'SIGTERM');
  for (const end = Date.now() + TERM_GRACE_MS; Date.now() < end && anyAlive(); ) await sleep(POLL_MS);
  for (const group of new Set([...groups, ...groupsUnder(leader)])) signalGroup(group, 'SIGKILL');
}
