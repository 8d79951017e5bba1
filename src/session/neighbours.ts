// What other sessions on this machine have been doing.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../util/index.ts';
import { parseLog } from './format.ts';

/** The records of that name in each other stored session that has logged anything since `time`, whatever its folder. */
export function recordsOfOthers(stateFolder: string, ownId: string, name: string, time: number): unknown[][] {
  const pathsIn = (folder: string): string[] =>
    (attempt(() => readdirSync(folder)) ?? []).map((it) => join(folder, it));
  // A file's clock may be two seconds coarse. A record moves a log's change time, but not its modification time.
  const isRecent = (path: string): boolean => (attempt(() => statSync(path).ctimeMs) ?? 0) > time - 2000;
  const recordsIn = (path: string): unknown[] => {
    const lines = readFileSync(path, 'utf8').split('\n');
    const { events } = parseLog(lines.filter((line) => line.includes(`"name":"${name}"`)).join('\n'), path);
    return events.flatMap((event) => (event.type === 'record' && event.name === name ? [event.data] : []));
  };
  return pathsIn(join(stateFolder, 'projects'))
    .flatMap(pathsIn)
    .filter((path) => path.endsWith('.jsonl') && !path.endsWith(`${ownId}.jsonl`) && isRecent(path))
    .map((path) => attempt(() => recordsIn(path)) ?? []);
}
