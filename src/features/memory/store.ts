import type { Context } from '../../core/extension.ts';
import { isObject, tryParseJson } from '../../core/json.ts';
import { formatBytes } from '../../core/text.ts';
import { makePrivateFolder } from '../../host/files.ts';
import { withLock } from '../../host/lock.ts';
import { indexText } from './contents.ts';
import { foldersOf, housekeeping, INDEX_FILE, type OwnScope } from './folders.ts';
import { nameFor } from './memory.ts';
import { secretRemover } from './secrets.ts';
import { MAX_FILE_BYTES, Shelf } from './shelf.ts';

const JOURNAL_VERSION = 1;
const LOCK_LIMIT_MS = 30_000;
const PRIVATE = 0o600;

/** By name: a file's new text, or `null` to remove it. */
export type Changes = Record<string, string | null>;

/** A folder of memories that several processes change. What a change replaces or removes is kept in `archive/`. */
export class Store extends Shelf {
  readonly #context: Context;

  static async open(scope: OwnScope, context: Context): Promise<Store> {
    const store = new Store((await foldersOf(context))[scope], context);
    // A change that is under way, or that a kill cut short, is finished before anything is read.
    if (await context.local.stat(store.#journal)) await store.locked(async () => {});
    return store;
  }

  private constructor(folder: string, context: Context) {
    super(folder, context.local);
    this.#context = context;
  }

  /** Runs `work` while no other process changes the folder. */
  async locked<T>(work: () => Promise<T>): Promise<T> {
    const lock = housekeeping(this.folder, 'lock');
    makePrivateFolder(housekeeping(this.folder, ''));
    const deadline = AbortSignal.timeout(LOCK_LIMIT_MS);
    return withLock(lock, AbortSignal.any([deadline, this.#context.signal]), async () => {
      await this.#finishJournal();
      return work();
    }).catch((error: unknown) => {
      throw error === deadline.reason ? new Error(`Another process is holding ${lock}. Try again.`) : error;
    });
  }

  /** While `locked`: makes all the changes or none. Gives the folder that has what they replaced. */
  async commit(given: Changes): Promise<string> {
    const withoutSecrets = secretRemover(this.#context);
    const archive = `${this.folder}/archive/${new Date().toISOString().replace(/[:.]/g, '-')}`;
    const changes = Object.entries(given).map(([name, text]) => [name, text && withoutSecrets(text)] as const);
    if (changes.some(([, text]) => Buffer.byteLength(text ?? '') > MAX_FILE_BYTES))
      throw new Error(`A memory can have ${formatBytes(MAX_FILE_BYTES)} at most.`);
    for (const [name] of changes)
      if (await this.host.stat(this.pathOf(name)))
        await this.host.writeFile(`${archive}/${name}.md`, await this.host.readFile(this.pathOf(name)), PRIVATE);
    // From here on it is made, by this process or by the next.
    const journal = JSON.stringify({ version: JOURNAL_VERSION, changes: Object.fromEntries(changes) });
    await this.host.writeFile(this.#journal, Buffer.from(journal), PRIVATE);
    await this.#finishJournal();
    return archive;
  }

  /** While `locked`: a name that no file has, nor any of `taken`. */
  async freeName(title: string, taken: readonly string[] = []): Promise<string> {
    const stem = nameFor(secretRemover(this.#context)(title));
    for (let count = 1; ; count += 1) {
      const name = count > 1 ? `${stem}-${count}` : stem;
      const [status] = await this.host.inspect([this.pathOf(name)]);
      if (!status && !taken.includes(name)) return name;
    }
  }

  /** While `locked`. */
  async renewIndex(): Promise<void> {
    await this.host.writeQuickly(`${this.folder}/${INDEX_FILE}`, Buffer.from(await indexText(this, this.host)));
  }

  get #journal(): string {
    return housekeeping(this.folder, 'pending.json');
  }

  async #finishJournal(): Promise<void> {
    if (!(await this.host.stat(this.#journal))) return;
    const journal = tryParseJson(Buffer.from(await this.host.readFile(this.#journal)).toString());
    if (!isObject(journal) || journal.version !== JOURNAL_VERSION || !isObject(journal.changes))
      throw new Error(`${this.#journal} is damaged, or from a newer harness. Mend it or delete it.`);
    for (const [name, text] of Object.entries(journal.changes as Changes)) {
      if (text === null) await this.host.remove(this.pathOf(name));
      else await this.host.writeFile(this.pathOf(name), Buffer.from(text), PRIVATE);
    }
    await this.renewIndex();
    await this.host.remove(this.#journal);
  }
}
