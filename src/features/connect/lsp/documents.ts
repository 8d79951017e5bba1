import { basename, join } from 'node:path';
import { decodeText, ripgrep } from '../../../plugin/files.ts';
import type { Context, Host, PathStatus } from '../../../plugin/index.ts';
import { oneAtATime } from '../../../util/index.ts';
import type { Connection } from './connection.ts';
import { type Definition, languageOf } from './definitions.ts';
import { CHANGED, CREATED, DELETED, uriOf } from './protocol.ts';

export const MAX_FILE_BYTES = 4 * 1024 * 1024;
const MAX_OPEN = 30;
const MAX_WATCHED = 20_000;
const CONFIGURATION = /^(?:[jt]sconfig.*\.json|go\.sum)$/;

/** `undefined` for what is missing, too large or no text. */
export async function readSource(path: string, host: Host): Promise<string | undefined> {
  const info = await host.stat(path).catch(() => undefined);
  const bytes = info?.kind === 'file' && info.size <= MAX_FILE_BYTES && (await host.readFile(path).catch(() => {}));
  return bytes ? (await decodeText(bytes))?.text.replace(/^\uFEFF/, '') : undefined;
}

const stampOf = (status: PathStatus | undefined): string =>
  status ? `${status.inode} ${status.size} ${status.changedAt}` : '';

/** Keeps a server's picture of the files true. A Host has no watcher, so it looks for changes when it is asked to. */
export class Documents {
  /** The least recently wanted first. */
  readonly open = new Map<string, { text: string; version: number }>();
  /** When the server was last told of a change, by `performance.now()`. */
  changedAt = 0;
  /** The same, for files that came or went. */
  filesChangedAt = -1;
  wantsSaves = false;
  readonly #definition: Definition;
  readonly #root: string;
  readonly #connection: Connection;
  readonly #inTurn = oneAtATime();
  #stamps: Map<string, string> | undefined;
  #version = 0;

  constructor(definition: Definition, root: string, connection: Connection) {
    this.#definition = definition;
    this.#root = root;
    this.#connection = connection;
  }

  /** Tells of all that has changed on disk, by whatever means, and opens `wanted`. Says whether there was news. */
  sync(wanted: readonly string[], context: Context): Promise<boolean> {
    return this.#inTurn(async () => {
      const before = this.changedAt;
      await this.#tellOfFiles(context);
      for (const path of new Set([...this.open.keys(), ...wanted])) {
        const isKept = wanted.includes(path) || !context.gate.hiddenUnder(context.cwd)(path);
        this.#update(path, isKept ? await readSource(path, context.workspace) : undefined, wanted.includes(path));
      }
      for (const path of [...this.open.keys()].slice(0, -MAX_OPEN)) this.#update(path, undefined, false);
      return this.changedAt > before;
    });
  }

  #update(path: string, text: string | undefined, isWanted: boolean): void {
    const [known, uri] = [this.open.get(path), uriOf(path)];
    if (text === undefined) {
      if (this.open.delete(path)) this.#tell('textDocument/didClose', { textDocument: { uri } });
      return;
    }
    const version = known?.text === text ? known.version : ++this.#version;
    if (isWanted) this.open.delete(path);
    this.open.set(path, { text, version });
    if (!known) {
      const languageId = languageOf(this.#definition, path);
      this.#tell('textDocument/didOpen', { textDocument: { uri, languageId, version, text } });
    } else if (known.text !== text) {
      this.#tell('textDocument/didChange', { textDocument: { uri, version }, contentChanges: [{ text }] });
      if (this.wantsSaves) this.#tell('textDocument/didSave', { textDocument: { uri }, text });
    }
  }

  async #tellOfFiles(context: Context): Promise<void> {
    const paths = await this.#list(context);
    const statuses = await context.workspace.inspect(paths);
    const [before, now] = [this.#stamps, new Map(paths.map((path, at) => [path, stampOf(statuses[at])]))];
    this.#stamps = now;
    if (!before) return;
    const changes = [...new Set([...before.keys(), ...paths])]
      .filter((path) => before.get(path) !== now.get(path))
      .map((path) => ({ uri: uriOf(path), type: !before.has(path) ? CREATED : now.has(path) ? CHANGED : DELETED }));
    if (changes.length > 0) this.#tell('workspace/didChangeWatchedFiles', { changes });
    if (changes.some(({ type }) => type !== CHANGED)) this.filesChangedAt = this.changedAt;
  }

  async #list(context: Context): Promise<string[]> {
    const paths: string[] = [];
    const onLine = (file: string): boolean => {
      const name = basename(file);
      if (languageOf(this.#definition, name) || this.#definition.rootMarkers.includes(name) || CONFIGURATION.test(name))
        paths.push(join(this.#root, file));
      return paths.length < MAX_WATCHED;
    };
    // Sorted, so that a list which is cut is cut at the same place.
    const args = ['--files', '--sort=path', '--glob=!{node_modules,.venv}'];
    await ripgrep({ args, target: '.', cwd: this.#root, signal: context.signal, onLine }, context);
    return paths;
  }

  #tell(method: string, params: object): void {
    this.changedAt = performance.now();
    this.#connection.notify(method, params);
  }
}
