import { makePrivateFolder, withLock } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { abortAfter, formatBytes, isObject, messageOf, tryParseJson } from '../../../util/index.ts';
import { MAX_FILE_BYTES, MemoryFolder } from './folder.ts';
import { indexText, isAsWritten, notesIn, readIndex } from './index-file.ts';
import { fileOf, nameFor } from './memory.ts';
import { folderPathsOf, housekeeping, INDEX_FILE, type OwnScope } from './paths.ts';

const JOURNAL_VERSION = 1;
const LOCK_LIMIT_MS = 30_000;
/** Whoever only reads can do without the lock. */
const READER_LIMIT_MS = 2000;
const NOTES_TITLE = 'Notes from the index';
const PRIVATE = 0o600;
const WRITABLE = 0o200;

/** By name: a file's new text, or `null` to remove it. */
export type Changes = Record<string, string | null>;

/** A folder of memories that several processes change. What a change replaces or removes is kept in `archive/`. */
export class MemoryStore extends MemoryFolder {
  readonly #context: Context;

  static async open(scope: OwnScope, context: Context): Promise<MemoryStore> {
    const store = new MemoryStore((await folderPathsOf(context))[scope], context);
    // A change that is under way, or that a kill cut short, is finished before anything is read.
    if (await context.local.stat(store.#journal)) await store.#tidy(async () => {});
    return store;
  }

  private constructor(folder: string, context: Context) {
    super(folder, context.local);
    this.#context = context;
  }

  /** Runs `work` while no other process changes the folder. */
  async locked<T>(work: () => Promise<T>, limitMs = LOCK_LIMIT_MS): Promise<T> {
    const lock = housekeeping(this.folder, 'lock');
    makePrivateFolder(housekeeping(this.folder, ''));
    const deadline = abortAfter(limitMs);
    return withLock(lock, AbortSignal.any([deadline, this.#context.signal]), async () => {
      await this.#recover();
      return work();
    }).catch((error: unknown) => {
      throw error === deadline.reason ? new Error(`Another process is holding ${lock}. Try again.`) : error;
    });
  }

  /** While `locked`: makes all the changes or none. Gives the folder that has what they replaced. */
  async commit(given: Changes, { isVerbatim = false } = {}): Promise<string> {
    const { secrets } = this.#context;
    await secrets.readFiles();
    const changes: Changes = isVerbatim
      ? given
      : Object.fromEntries(Object.entries(given).map(([name, text]) => [name, text && secrets.scrub(text)]));
    for (const [name, text] of Object.entries(changes)) {
      if (Buffer.byteLength(text ?? '') > MAX_FILE_BYTES)
        throw new Error(`A memory can have ${formatBytes(MAX_FILE_BYTES)} at most.`);
      const info = await this.host.stat(this.pathOf(name));
      if (info && !(info.mode & WRITABLE)) throw new Error(`${this.pathOf(name)} is read-only, so nothing was done.`);
    }
    const archive = await this.#archive(Object.keys(changes));
    // Once the journal is written, the change will be completed, by this process or by the next.
    await this.host.writeFile(
      this.#journal,
      Buffer.from(JSON.stringify({ version: JOURNAL_VERSION, changes })),
      PRIVATE,
    );
    await this.#apply(changes);
    return archive;
  }

  /** While `locked`: a name that no file has, nor any of `taken`. */
  async freeName(title: string, taken: readonly string[] = []): Promise<string> {
    const stem = nameFor(this.#context.secrets.scrub(title));
    for (let count = 1; ; count += 1) {
      const name = count > 1 ? `${stem}-${count}` : stem;
      const [status] = await this.host.inspect([this.pathOf(name)]);
      if (!status && !taken.includes(name)) return name;
    }
  }

  /** What MEMORY.md should say, even if it can't be written. */
  async freshIndex(): Promise<string> {
    return (await this.#tidy(() => this.#renewIndex())) ?? indexText(this, this.host);
  }

  /** A full disk or a stopped process must not keep memories from being read. */
  #tidy<T>(work: () => Promise<T>): Promise<T | undefined> {
    return this.locked(work, READER_LIMIT_MS).catch((error: unknown) => this.#warn(error));
  }

  #warn(error: unknown): undefined {
    this.#context.signal.throwIfAborted();
    this.#context.ui.warnOnce(`Memories can't be brought up to date. ${messageOf(error)}`);
  }

  async #renewIndex(): Promise<string> {
    const path = `${this.folder}/${INDEX_FILE}`;
    const old = await readIndex(this.folder, this.host);
    if (!isAsWritten(old) && (await this.host.stat(path))?.size) {
      await this.#archive([INDEX_FILE.slice(0, -3)]);
      const content = this.#context.secrets.scrub(notesIn(old));
      const notes = Buffer.from(fileOf({ title: NOTES_TITLE, content, kind: 'project', tags: [] }));
      if (content) await this.host.writeFile(this.pathOf(await this.freeName(NOTES_TITLE)), notes, PRIVATE);
    }
    const text = await indexText(this, this.host);
    await this.host.writeQuickly(path, Buffer.from(text));
    return text;
  }

  /** Gives the folder of the copies. */
  async #archive(names: readonly string[]): Promise<string> {
    const archive = `${this.folder}/archive/${new Date().toISOString().replace(/[:.]/g, '-')}`;
    for (const name of names)
      if (await this.host.stat(this.pathOf(name)))
        await this.host.writeFile(`${archive}/${name}.md`, await this.host.readFile(this.pathOf(name)), PRIVATE);
    return archive;
  }

  get #journal(): string {
    return housekeeping(this.folder, 'pending.json');
  }

  async #recover(): Promise<void> {
    if (!(await this.host.stat(this.#journal))) return;
    const journal = tryParseJson(Buffer.from(await this.host.readFile(this.#journal)).toString());
    if (!isObject(journal) || journal.version !== JOURNAL_VERSION || !isObject(journal.changes))
      throw new Error(`${this.#journal} is damaged, or from a newer harness. Mend it or delete it.`);
    // They may have been edited by hand since the change began.
    await this.#archive(Object.keys(journal.changes));
    await this.#apply(journal.changes as Changes);
  }

  async #apply(changes: Changes): Promise<void> {
    for (const [name, text] of Object.entries(changes)) {
      if (text === null) await this.host.remove(this.pathOf(name));
      else await this.host.writeFile(this.pathOf(name), Buffer.from(text), PRIVATE);
    }
    await this.#renewIndex().catch((error: unknown) => this.#warn(error));
    await this.host.remove(this.#journal);
  }
}
