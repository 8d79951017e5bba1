// What the kernel tells of a network's sockets. `tables` is that network's /proc/net.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { attempt } from '../../../util/index.ts';
import type { Address } from './holder.ts';

const LISTENING = '0A';

/** The loopback addresses at which a listener answers, by how the tables spell its own. */
const ANSWERS_AT: Record<string, string[]> = {
  '0100007F': ['127.0.0.1'],
  '00000000': ['127.0.0.1'],
  '0000000000000000FFFF00000100007F': ['127.0.0.1'],
  '00000000000000000000000001000000': ['::1'],
  '00000000000000000000000000000000': ['127.0.0.1', '::1'],
};

interface Row {
  address: string;
  port: number;
  peerPort: number;
  state: string;
  inode: string;
}

/** The kernel walks a table sized for the machine's memory, which takes milliseconds. */
async function rowsOf(tables: string): Promise<Row[]> {
  const texts = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`${tables}/${name}`, 'latin1').catch(() => '')),
  );
  const rows = texts.join('').matchAll(/^ *\d+: (\w+):(\w+) \w+:(\w+) (\w+)(?: +\S+){5} (\d+)/gm);
  return Array.from(rows, ([, address = '', port = '', peerPort = '', state = '', inode = '']) => ({
    address,
    port: Number.parseInt(port, 16),
    peerPort: Number.parseInt(peerPort, 16),
    state,
    inode,
  }));
}

export async function loopbackListeners(tables: string): Promise<Address[]> {
  return (await rowsOf(tables)).flatMap(({ address, port, state }) =>
    state === LISTENING ? (ANSWERS_AT[address] ?? []).map((host) => ({ host, port })) : [],
  );
}

const read = (path: string): string => attempt(() => readFileSync(path, 'latin1')) ?? '';

/** Cheap to ask, and it changes when a socket comes or goes, unless another does the opposite. */
export const socketCounts = (tables: string): string =>
  ['sockstat', 'sockstat6'].map((name) => /^TCP6?: inuse (\d+)/m.exec(read(`${tables}/${name}`))?.[1]).join();

/** How often something there has tried an IPv4 address that is not on the loopback. */
export function unroutedCount(tables: string): number {
  const [names = [], values = []] = read(`${tables}/snmp`)
    .split('\n', 2)
    .map((line) => line.split(' '));
  return Number(values[names.indexOf('OutNoRoutes')] ?? 0);
}

/** Which of those session leaders has started the process that is connected from that port to the other. */
export async function leaderBehind(
  from: number | undefined,
  to: number | undefined,
  leaders: readonly number[],
  tables: string,
): Promise<number | undefined> {
  const inode = (await rowsOf(tables)).find(({ port, peerPort }) => port === from && peerPort === to)?.inode;
  const leaderOf = (pid: string): number | undefined => {
    const stat = read(`/proc/${pid}/stat`);
    const [, parent, , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (leaders.includes(Number(session))) return Number(session);
    return Number(parent) > 1 ? leaderOf(parent ?? '') : undefined;
  };
  const holdsIt = (pid: string): boolean =>
    (attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? []).some(
      (fd) => attempt(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) === `socket:[${inode}]`,
    );
  const pid = readdirSync('/proc').find((name) => Number(name) && leaderOf(name) && holdsIt(name));
  return pid ? leaderOf(pid) : undefined;
}
