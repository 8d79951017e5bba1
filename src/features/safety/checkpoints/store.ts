import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { deflateSync, inflateSync } from 'node:zlib';
import type { Host, PathStatus } from '../../../plugin/index.ts';
import { outputOf } from '../../../plugin/shell.ts';
import { hashOf, isObject, tryParseJson } from '../../../util/index.ts';

const VERSION = 1;
/** More files than this are handed to git, which is quicker at many and slower to start. */
const FEW_FILES = 16;
/** Setting up zlib's usual tables takes longer than packing a small file. */
const FOR_SMALL = { level: 1, windowBits: 12, memLevel: 3, chunkSize: 4096 };
const GIT_TIMEOUT_MS = 120_000;
/** All that git needs to take a folder for a repository. */
const SKELETON = {
  'objects/info/packs': '',
  'refs/.keep': '',
  config: '[core]\n\tfsmonitor = false\n',
  HEAD: 'ref: refs/heads/main\n',
};

export const storeRoot = (stateFolder: string, project: string): string =>
  posix.join(stateFolder, 'checkpoints', hashOf(project).slice(0, 16));

/** Hashing a large file would take longer than copying it, so it is known by attributes that change with its content. */
export const largeId = ({ inode, size, changedAt }: PathStatus): string =>
  `L${hashOf(`${inode} ${size} ${changedAt}`).slice(0, 39)}`;

export const isLargeId = (id: string): boolean => id.startsWith('L');

/**
 * File contents, as the loose objects of a bare git repository that is ours alone, and plain copies of large files. To
 * stay under its cap it has two generations, each a repository: when the newer has half the cap, the older goes.
 */
export class Store {
  readonly #host: Host;
  readonly #root: string;
  readonly #maxBytes: number;
  readonly #formerRoots: readonly string[];
  readonly #known = new Set<string>();
  readonly #unwritten = new Map<string, Buffer>();
  #generation = 0;
  /** The bytes stored since the size was last saved. */
  #added = 0;
  #isDamaged = false;

  /** `formerRoots` are the project's stores under its earlier names, which are only read. */
  constructor(host: Host, root: string, maxBytes: number, formerRoots: readonly string[] = []) {
    this.#formerRoots = formerRoots;
    this.#host = host;
    this.#root = root;
    this.#maxBytes = maxBytes;
  }

  get folder(): string {
    return posix.join(this.#root, String(this.#generation));
  }

  get isDamaged(): boolean {
    return this.#isDamaged;
  }

  /**
   * Says whether what was known to be stored must be forgotten: this is another generation, or it was damaged.
   * Only with `mayDrop` does it make room, since a turn that is under way needs all that it has stored.
   */
  async makeReady(mayDrop: boolean): Promise<boolean> {
    const previous = this.#generation;
    const generations = await this.#generations();
    // Another session may have moved on, or added to it.
    this.#generation = generations[0] ?? 1;
    if (this.#generation !== previous) this.#added = 0;
    if (mayDrop && (await this.#savedSize()) + this.#added > this.#maxBytes / 2)
      [this.#generation, this.#added] = [this.#generation + 1, 0];
    for (const old of generations.filter((number) => number < this.#generation - 1))
      await this.#host.removeFolder(posix.join(this.#root, String(old)), true);

    const wasMended = await this.#mend();
    const isNew = wasMended || this.#isDamaged || this.#generation !== previous;
    if (isNew) this.#known.clear();
    this.#isDamaged = false;
    return isNew;
  }

  /** The content is written a moment later, while the model is being asked, or at the latest by `flush`. */
  async put(content: Uint8Array): Promise<string> {
    const object = Buffer.concat([Buffer.from(`blob ${content.length}\0`), content]);
    const id = idOf(object);
    if (this.#known.has(id)) return id;
    if (this.#unwritten.size >= FEW_FILES) await this.flush();
    if (this.#unwritten.size === 0) setImmediate(() => this.flush().catch(() => {}));
    this.#unwritten.set(id, object);
    return id;
  }

  /** Rejects when the store can't be written. What is left is tried again next time. */
  async flush(): Promise<void> {
    for (const [id, object] of this.#unwritten) {
      const packed = deflateSync(object, object.length < 4096 ? FOR_SMALL : { level: 1 });
      await this.#host.writeQuickly(objectPath(this.folder, id), packed);
      if (this.#unwritten.delete(id)) this.#added += packed.length;
      this.#known.add(id);
    }
  }

  /** The id of each file, or `undefined` for one that can't be read. */
  async putFiles(
    files: readonly { path: string; size: number }[],
    signal: AbortSignal,
  ): Promise<(string | undefined)[]> {
    const input = files.map(({ path }) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`).join('');
    // git stops at the first file that it can't read. The rest are read here.
    const printed =
      files.length > FEW_FILES
        ? await this.git(
            ['-c', 'core.compression=0', 'hash-object', '-w', '--no-filters', '--stdin-paths'],
            { cwd: this.folder, input, signal },
            [0, 128],
          )
        : '';
    const ids: (string | undefined)[] = printed?.match(/^[\da-f]{40}$/gm) ?? [];
    this.#added += files.slice(0, ids.length).reduce((sum, { size }) => sum + size, 0);
    const read = ({ path }: { path: string }): Promise<Uint8Array | undefined> =>
      this.#host.readFile(path).catch(() => undefined);
    while (ids.length < files.length) {
      signal.throwIfAborted();
      for (const content of await Promise.all(files.slice(ids.length, ids.length + FEW_FILES).map(read)))
        ids.push(content && (await this.put(content)));
    }
    return ids;
  }

  async putLarge(id: string, path: string, size: number): Promise<void> {
    if (this.#known.has(id)) return;
    const copy = `${this.folder}/large/${id}`;
    if (!(await this.#host.stat(copy))) {
      await this.#host.copyFile(path, copy, 0o600);
      this.#added += size;
    }
    this.#known.add(id);
  }

  /** Where the copy of a large file is, if there still is one. */
  pathOfLarge(id: string): Promise<string | undefined> {
    return this.#find(`large/${id}`);
  }

  /** A large file that has been restored has new attributes, and must still be known for what it is. */
  putAlias(alias: string, id: string): Promise<void> {
    return this.#host.writeQuickly(`${this.folder}/large/${alias}.alias`, Buffer.from(id));
  }

  async resolveAlias(id: string): Promise<string> {
    const path = await this.#find(`large/${id}.alias`);
    return path ? Buffer.from(await this.#host.readFile(path)).toString() : id;
  }

  async has(id: string): Promise<boolean> {
    return (await (isLargeId(id) ? this.pathOfLarge(id) : this.get(id))) !== undefined;
  }

  async getText(id: string): Promise<string | undefined> {
    const bytes = await this.get(id);
    return bytes && Buffer.from(bytes).toString();
  }

  /** `undefined` for a large file, and for what has been dropped to keep to the cap, or is damaged. */
  async get(id: string): Promise<Uint8Array | undefined> {
    if (isLargeId(id)) return undefined;
    const object = this.#unwritten.get(id);
    if (object) return object.subarray(object.indexOf(0) + 1);
    for (const folder of await this.#readableFolders()) {
      const path = objectPath(folder, id);
      const packed = await this.#host.readFile(path).catch(() => undefined);
      const content = packed && unpack(packed, id);
      if (content) return content;
      // git would not write it again while it is there.
      if (packed) await this.#host.remove(path);
    }
    this.#isDamaged = true;
    await this.#forgetFiles();
    return undefined;
  }

  /** Runs git on this store. The project's own repository, and all that its config could run, play no part. */
  git(
    args: string[],
    options: { cwd: string; workTree?: string; index?: string; input?: string; signal: AbortSignal },
    statuses?: number[],
  ): Promise<string | undefined> {
    const { folder } = this;
    const env = {
      GIT_DIR: folder,
      GIT_WORK_TREE: options.workTree ?? options.cwd,
      GIT_INDEX_FILE: options.index ?? `${folder}/index`,
      GIT_OPTIONAL_LOCKS: '0',
      GIT_OBJECT_DIRECTORY: `${folder}/objects`,
    };
    return outputOf(this.#host, ['git', ...args], {
      ...options,
      env,
      statuses,
      timeoutMs: GIT_TIMEOUT_MS,
      isReadOnly: true,
    });
  }

  /** Reads one of the store's caches. One that can't be read counts as absent. */
  async load(name: string): Promise<unknown> {
    const saved = tryParseJson((await this.#read(`${name}.json`)) ?? '');
    return isObject(saved) && saved.version === VERSION ? saved.data : undefined;
  }

  save(name: string, data: unknown): Promise<void> {
    return this.#host.writeQuickly(
      `${this.folder}/${name}.json`,
      Buffer.from(JSON.stringify({ version: VERSION, data })),
    );
  }

  async saveSize(): Promise<void> {
    const added = this.#added;
    this.#added = 0;
    if (added > 0) await this.save('size', (await this.#savedSize()) + added);
  }

  async #savedSize(): Promise<number> {
    return Number(await this.load('size')) || 0;
  }

  /** Writes any missing or damaged part of the bare repository, and says whether there was one. */
  async #mend(): Promise<boolean> {
    const mend = async ([name, text]: [string, string]): Promise<boolean> => {
      const isBroken = (await this.#read(name)) !== text;
      if (isBroken) await this.#host.writeQuickly(`${this.folder}/${name}`, Buffer.from(text));
      return isBroken;
    };
    const wasBroken = (await Promise.all(Object.entries(SKELETON).map(mend))).includes(true);
    if (wasBroken) await this.#forgetFiles();
    return wasBroken;
  }

  async #find(name: string): Promise<string | undefined> {
    const paths = (await this.#readableFolders()).map((folder) => `${folder}/${name}`);
    return paths[(await this.#host.inspect(paths)).findIndex(Boolean)];
  }

  #forgetFiles(): Promise<void> {
    return this.#host.remove(`${this.folder}/files.json`);
  }

  #read(name: string): Promise<string | undefined> {
    return this.#host.readFile(`${this.folder}/${name}`).then(
      (bytes) => Buffer.from(bytes).toString(),
      () => undefined,
    );
  }

  async #readableFolders(): Promise<string[]> {
    const foldersIn = async (root: string): Promise<string[]> =>
      (await this.#generations(root)).map((generation) => `${root}/${generation}`);
    return (await Promise.all([this.#root, ...this.#formerRoots].map(foldersIn))).flat();
  }

  /** The newest first. */
  async #generations(root = this.#root): Promise<number[]> {
    const entries = await this.#host.list(root).catch(() => []);
    return entries.flatMap(({ name }) => (/^\d+$/.test(name) ? Number(name) : [])).sort((a, b) => b - a);
  }
}

function unpack(packed: Uint8Array, id: string): Uint8Array | undefined {
  try {
    const object = inflateSync(packed);
    return idOf(object) === id ? object.subarray(object.indexOf(0) + 1) : undefined;
  } catch {
    return undefined;
  }
}

const idOf = (object: Uint8Array): string => createHash('sha1').update(object).digest('hex');

const objectPath = (repository: string, id: string): string => `${repository}/objects/${id.slice(0, 2)}/${id.slice(2)}`;
