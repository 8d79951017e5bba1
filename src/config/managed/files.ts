// Reads what an administrator has deployed. Whatever is there and can't be read is an error.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, isObject, UsageError } from '../../util/index.ts';
import { parseSettings, readSaved, type SettingsText, unreadable } from '../file.ts';
import { isPresent, type ManagedPlace } from './places.ts';

const PROGRAM_LIMIT_MS = 10_000;

/** Lowest first. The servers and the instructions that lie beside the settings are given as settings too. */
export async function filesAt({ kind, path }: ManagedPlace): Promise<SettingsText[]> {
  if (kind !== 'folder') {
    const text = kind === 'profile' ? profileAt(path) : registryValueAt(path);
    return text === undefined ? [] : [await parseSettings(path, text)];
  }
  namesIn(path);
  const dropIns = join(path, 'managed-settings.d');
  const added = isPresent(dropIns) ? namesIn(dropIns).filter((name) => /^[^.].*\.json$/s.test(name)) : [];
  const files: SettingsText[] = [];
  for (const source of [join(path, 'managed-settings.json'), ...added.map((name) => join(dropIns, name))])
    if (isPresent(source)) files.push(await parseSettings(source, textOf(source)));

  const [servers, instructions] = [join(path, 'managed-mcp.json'), join(path, 'CLAUDE.md')];
  if (isPresent(servers)) {
    const { mcpServers } = (await parseSettings(servers, textOf(servers))).values;
    if (!isObject(mcpServers)) throw new UsageError(`${servers} must have an object "mcpServers".`);
    files.push({ source: servers, text: '', values: { managedMcpServers: mcpServers, onlyManagedMcpServers: true } });
  }
  if (isPresent(instructions))
    files.push({ source: instructions, text: '', values: { claudeMd: textOf(instructions) } });
  return files;
}

function textOf(path: string): string {
  const text = readSaved(path);
  if (text === undefined) throw unreadable(path, 'it is a link to nothing');
  return text;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    throw unreadable(folder, error);
  }
}

const run = (program: string, args: string[]) =>
  spawnSync(program, args, { encoding: 'utf8', timeout: PROGRAM_LIMIT_MS, windowsHide: true });

function profileAt(path: string): string {
  const { status, stdout, error } = run('/usr/bin/plutil', ['-convert', 'json', '-o', '-', path]);
  if (status !== 0) throw unreadable(path, error ?? 'plutil does not take it');
  return stdout;
}

/** `undefined` when there is no such value, for which the status is 1. */
function registryValueAt(key: string): string | undefined {
  const { status, stdout, error } = run('C:\\Windows\\System32\\reg.exe', ['query', key, '/v', 'Settings']);
  if (status === 1 || codeOf(error) === 'ENOENT') return undefined;
  const value = status === 0 && /^\s*Settings\s+REG_(?:EXPAND_)?SZ\s+(\S.*)/ms.exec(stdout)?.[1];
  if (!value) throw unreadable(key, error ?? 'its value Settings holds no text');
  return value;
}
