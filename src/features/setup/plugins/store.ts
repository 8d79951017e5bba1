// What harness has installed. A record is written after its copy is whole, so that it never names half of one.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Host, Setup } from '../../../plugin/index.ts';
import { readStored, writeStored } from '../../../plugin/settings.ts';
import { attempt, type JsonObject } from '../../../util/index.ts';
import { objectOr, textOf } from './folder.ts';
import { checkedName, partsOf } from './names.ts';

/** A session that is still running may be using a copy that an update has replaced. */
const KEEP_REPLACED_MS = 7 * 24 * 60 * 60_000;

/** `declared` holds, by source, the copies of marketplaces that settings or Claude Code name. */
const RECORD_KINDS = ['installed', 'marketplaces', 'declared'] as const;
type RecordKind = (typeof RECORD_KINDS)[number];

export interface StoredRecord {
  /** Where it came from, in the form of a marketplace's `source`. */
  source: JsonObject;
  /** Absent for a marketplace that is read where it lies. */
  copy?: string;
  /** What its marketplace said of a plugin. */
  entry?: JsonObject;
}

export class PluginStore {
  readonly #host: Host;
  readonly #folder: string;

  constructor(host: Host, { state }: Setup) {
    this.#host = host;
    this.#folder = join(state, 'plugins');
  }

  async ids(kind: RecordKind): Promise<string[]> {
    return (await this.#namesIn(kind)).flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []);
  }

  read(kind: RecordKind, id: string): StoredRecord | undefined {
    const stored = readStored(this.#recordPath(kind, id));
    return stored && { source: objectOr(stored.source), copy: textOf(stored.copy), entry: objectOr(stored.entry) };
  }

  async write(kind: RecordKind, id: string, record: StoredRecord): Promise<void> {
    const replaced = attempt(() => this.read(kind, id))?.copy;
    writeStored(this.#recordPath(kind, id), { ...record });
    // The mark dates the folder.
    if (replaced) await this.#host.writeQuickly(join(this.pathOf(replaced), '.replaced'), new Uint8Array());
    await this.#sweep().catch(() => {});
  }

  async remove(kind: RecordKind, id: string): Promise<void> {
    const copy = attempt(() => this.read(kind, id))?.copy;
    await this.#host.remove(this.#recordPath(kind, id));
    if (copy) await this.discard(copy);
    if (kind === 'installed') await this.#host.removeFolder(this.dataOf(id), true);
  }

  /** The name for a copy that is yet to be made. */
  newCopy = (): string => randomUUID().slice(0, 13);
  pathOf = (copy: string): string => join(this.#folder, 'copies', checkedName(copy));
  discard = (copy: string): Promise<void> => this.#host.removeFolder(this.pathOf(copy), true);
  /** What a plugin keeps from one version to the next. */
  dataOf = (id: string): string => join(this.#folder, 'data', fileNameOf(id));

  #recordPath(kind: RecordKind, id: string): string {
    return join(this.#folder, kind, `${kind === 'installed' ? fileNameOf(id) : checkedName(id)}.json`);
  }

  async #namesIn(name: string): Promise<string[]> {
    const folder = join(this.#folder, name);
    return (await this.#host.stat(folder)) ? (await this.#host.list(folder)).map((entry) => entry.name).sort() : [];
  }

  /** Removes old copies that no record names. A record that can't be read stops it. */
  async #sweep(): Promise<void> {
    const unused = new Set(await this.#namesIn('copies'));
    for (const kind of RECORD_KINDS)
      for (const id of await this.ids(kind)) unused.delete(this.read(kind, id)?.copy ?? '');
    for (const copy of unused) {
      const [status] = await this.#host.inspect([this.pathOf(copy)]);
      if (status && Date.now() - status.changedAt > KEEP_REPLACED_MS) await this.discard(copy);
    }
  }
}

function fileNameOf(id: string): string {
  const { name, marketplace } = partsOf(id);
  return `${checkedName(name)}@${checkedName(marketplace)}`;
}
