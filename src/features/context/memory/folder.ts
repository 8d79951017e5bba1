import { decodeText } from '../../../plugin/files.ts';
import type { Host, PathStatus } from '../../../plugin/index.ts';
import { formatBytes, messageOf } from '../../../util/index.ts';
import { type Memory, parseMemory } from './memory.ts';
import { isMemoryFile, statusesOf } from './paths.ts';

export const MAX_FILE_BYTES = 256 * 1024;

export interface Listed {
  name: string;
  status: PathStatus;
}

/** A folder of memories, for reading. */
export class MemoryFolder {
  readonly folder: string;
  protected readonly host: Host;

  constructor(folder: string, host: Host) {
    this.folder = folder;
    this.host = host;
  }

  pathOf(name: string): string {
    return `${this.folder}/${name}.md`;
  }

  async list(): Promise<Listed[]> {
    const entries = await this.host.list(this.folder).catch(() => []);
    const names = entries.flatMap(({ name, kind }) =>
      kind !== 'folder' && isMemoryFile(name) ? name.slice(0, -3) : [],
    );
    const statuses = await statusesOf(
      names.map((name) => this.pathOf(name)),
      this.host,
    );
    return names.flatMap((name, at) => (statuses[at] ? { name, status: statuses[at] } : []));
  }

  /** `undefined` when there is none. Rejects, with the reason, for a file that is no memory. */
  async read(name: string): Promise<Memory | undefined> {
    const path = this.pathOf(name);
    const [status] = /[/\\\0]/.test(name) || !isMemoryFile(`${name}.md`) ? [] : await statusesOf([path], this.host);
    if (!status) return undefined;
    try {
      if (status.kind !== 'file') throw new Error('it is not a file');
      if (status.size > MAX_FILE_BYTES) throw new Error(`it is over ${formatBytes(MAX_FILE_BYTES)}`);
      const text = (await decodeText(await this.host.readFile(path)))?.text;
      if (text === undefined) throw new Error('it is not text');
      return await parseMemory(name, text.toWellFormed().replace(/\r\n?/g, '\n'), status.changedAt);
    } catch (error) {
      throw new Error(`${path} is left out: ${messageOf(error)}.`);
    }
  }

  /** Those of them that can be read. */
  async readAll(names: Iterable<string>): Promise<Memory[]> {
    const memories: (Memory | undefined)[] = [];
    for (const name of names) memories.push(await this.read(name).catch(() => undefined));
    return memories.filter((memory) => memory !== undefined);
  }

  async latest(count: number): Promise<{ names: string[]; total: number }> {
    const listed = (await this.list()).sort((a, b) => b.status.changedAt - a.status.changedAt);
    return { names: listed.slice(0, count).map(({ name }) => name), total: listed.length };
  }
}
