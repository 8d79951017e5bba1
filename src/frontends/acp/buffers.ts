import { isUtf8 } from 'node:buffer';
import { relative, sep } from 'node:path';
import type { ClientSession, Host } from '../../service/client.ts';
import { abortAfter, hashOf, isWithin } from '../../util/index.ts';
import type { Editor } from './editor.ts';

/** An editor that takes longer over a file is passed over, for the disk. */
const ANSWER_LIMIT_MS = 10_000;
const MAX_BYTES = 4 * 1024 * 1024;
const BOM = '\ufeff';
/** What is in these is git's or the harness's, and counts as it is on disk. */
const OWN_FOLDERS = ['.git', '.harness-code', '.claude'];

/** Text as editors hold it, with no byte-order mark and one kind of line ending. */
const plain = (text: string): string => (text.startsWith(BOM) ? text.slice(1) : text).replaceAll('\r\n', '\n');
const markOf = (text: string): string => hashOf(Buffer.from(text));

/** `undefined` for what would not come back from an editor as it went: binary data, other encodings, huge files. */
function textIn(bytes: Uint8Array): string | undefined {
  return bytes.length <= MAX_BYTES && isUtf8(bytes) && !bytes.includes(0) ? Buffer.from(bytes).toString() : undefined;
}

/** Lets tools see the project's text files as the editor holds them. A write reaches both the editor and the disk. */
export class Buffers {
  readonly #editor: Editor;
  /** By path, the editor's latest text that is known to hold nothing unsaved. If the disk differs, the editor is behind. */
  readonly #clean = new Map<string, string>();
  /** Those whose latest reading the editor failed at. What it holds of them is unknown, and so is never replaced. */
  readonly #unseen = new Set<string>();
  #covers: (path: string) => boolean = () => false;

  constructor(editor: Editor) {
    this.#editor = editor;
  }

  /** Until this is called, the editor does not know the session, and so is asked nothing. */
  coverProjectOf({ control, context }: ClientSession): void {
    this.#covers = (path) => {
      const folder = control.folders.find((folder) => isWithin(folder, path));
      if (!folder || [control.stateFolder, context.scratch].some((own) => isWithin(own, path))) return false;
      return !relative(folder, path)
        .split(sep)
        .some((name) => OWN_FOLDERS.includes(name));
    };
  }

  over(disk: Host): Host {
    if (!this.#editor.capabilities.fs?.readTextFile) return disk;
    const own: Partial<Host> = {
      readFile: (path) => this.#read(path, disk),
      writeFile: (path, bytes, mode) => this.#write(path, bytes, mode, disk),
      buffers: { disk, save: (paths) => this.#save(paths, disk) },
    };
    return new Proxy(disk, {
      get(_disk, key) {
        const member: unknown = Reflect.get(key in own ? own : disk, key);
        return typeof member === 'function' ? member.bind(disk) : member;
      },
    });
  }

  /** A buffer with nothing unsaved gives the disk's very bytes, so that hashes agree. */
  async #read(path: string, disk: Host): Promise<Uint8Array> {
    const bytes = await disk.readFile(path);
    const saved = this.#covers(path) ? textIn(bytes) : undefined;
    const held = saved === undefined ? undefined : await this.#held(path);
    if (saved === undefined || held === undefined) return bytes;
    if (held === plain(saved)) this.#clean.set(path, markOf(held));
    if (this.#clean.get(path) === markOf(held)) return bytes;
    return Buffer.from(
      (saved.startsWith(BOM) ? BOM : '') + (saved.includes('\r\n') ? held.replaceAll('\n', '\r\n') : held),
    );
  }

  async #write(path: string, bytes: Uint8Array, mode: number | undefined, disk: Host): Promise<void> {
    const text = this.#covers(path) ? textIn(bytes) : undefined;
    if (text === undefined) return disk.writeFile(path, bytes, mode);
    const info = await disk.stat(path);
    // The editor is given a new file empty, with its folders and mode, so that it can show the content as a change.
    if (!info) await disk.writeFile(path, new Uint8Array(), mode);
    const before = textIn(await disk.readFile(path));
    if (before === undefined || (info && this.#unseen.has(path))) return disk.writeFile(path, bytes, mode);

    const held = (await this.#hand(path, plain(text))) ? plain(text) : await this.#held(path);
    if (held !== undefined) this.#clean.set(path, markOf(held));
    // An editor may save, leave that to the user, or format as it saves.
    const saved = await disk.readFile(path);
    const isFormatted = ![plain(before), plain(text)].includes(plain(Buffer.from(saved).toString()));
    const wanted = isFormatted ? saved : bytes;
    const hasOtherMode = mode !== undefined && mode !== info?.mode;
    if (hasOtherMode || Buffer.compare(saved, wanted) !== 0) await disk.writeFile(path, wanted, mode);
  }

  async #save(paths: readonly string[], disk: Host): Promise<void> {
    for (const path of paths.filter(this.#covers)) {
      const [status] = await disk.inspect([path]);
      if (status?.kind !== 'file' || status.size > MAX_BYTES || (status.mode & 0o600) !== 0o600) continue;
      const bytes = await this.#read(path, disk);
      if (Buffer.compare(bytes, await disk.readFile(path)) !== 0) await this.#write(path, bytes, undefined, disk);
    }
  }

  async #held(path: string): Promise<string | undefined> {
    try {
      const limit = abortAfter(ANSWER_LIMIT_MS);
      const { content } = await this.#editor.ask('fs/read_text_file', this.#about(path), limit);
      this.#unseen.delete(path);
      return plain(content);
    } catch {
      this.#unseen.add(path);
      return undefined;
    }
  }

  /** Says whether the editor took it. */
  async #hand(path: string, content: string): Promise<boolean> {
    if (!this.#editor.capabilities.fs?.writeTextFile) return false;
    return this.#editor.ask('fs/write_text_file', { ...this.#about(path), content }, abortAfter(ANSWER_LIMIT_MS)).then(
      () => true,
      () => false,
    );
  }

  #about(path: string): { sessionId: string; path: string } {
    return { sessionId: this.#editor.sessionId, path: this.#editor.pathOf(path) };
  }
}
