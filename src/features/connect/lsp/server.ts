import { basename, join } from 'node:path';
import type { Context, Restrictions } from '../../../plugin/index.ts';
import { formatDuration, isObject, type JsonObject, messageOf, oneLine, own, sleep } from '../../../util/index.ts';
import { isFile } from '../shared/programs.ts';
import { Connection } from './connection.ts';
import type { Definition } from './definitions.ts';
import { Documents } from './documents.ts';
import { type Capabilities, CLIENT_CAPABILITIES, type Diagnostic, ERROR, pathOf, uriOf } from './protocol.ts';

const STARTUP_TIMEOUT_MS = 60_000;
const REQUEST_TIMEOUT_MS = 60_000;
/** A server may publish in stages, or file by file, so it has finished only when it has been silent this long. */
const QUIET_MS = 250;
/** Once files have come or gone, a server that stays silent this long has nothing to say of it. */
const RESCAN_MS = 2000;
const POLL_MS = 20;
const MAX_PUBLISHED_FILES = 2000;

export interface Launch {
  definition: Definition;
  root: string;
  argv: string[];
}

/** One running language server. Its methods reject with whole sentences. */
export class Server {
  readonly definition: Definition;
  readonly root: string;
  readonly argv: string[];
  readonly connection = new Connection();
  readonly documents: Documents;
  /** By file, the errors that are no longer news. */
  readonly knownErrors = new Map<string, Diagnostic[]>();
  /** What it last pushed, by file. */
  readonly published = new Map<string, { diagnostics: Diagnostic[]; version: number | undefined }>();
  isStarted = false;
  isConfined = false;
  /** What it says is wrong with the project as a whole. */
  complaint: string | undefined;
  toldComplaint: string | undefined;
  #canPull = false;
  #publishedAt = 0;
  /** The tokens of its work in progress. */
  readonly #tasks = new Set<unknown>();
  #isLoading = false;

  constructor({ definition, root, argv }: Launch) {
    this.definition = definition;
    this.root = root;
    this.argv = argv;
    this.documents = new Documents(definition, root, this.connection);
  }

  get isBusy(): boolean {
    return this.#isLoading || this.#tasks.size > 0;
  }

  async start(context: Context, { confinement }: Restrictions = {}): Promise<void> {
    const { definition, root, argv, connection } = this;
    const python = join(root, '.venv/bin/python');
    const settings = {
      ...((await isFile(python, context.workspace)) && { python: { pythonPath: python } }),
      ...definition.settings,
    };
    // A plugin's folders are on this machine.
    const { folders = [] } = context.setup.remote ? {} : definition;
    const workspaceFolders = [{ uri: uriOf(root), name: basename(root) }];
    this.#listen(settings, workspaceFolders);
    this.isConfined = confinement !== undefined;
    await connection.open(context.workspace, {
      argv,
      cwd: root,
      // Cargo builds in the project, which is read-only in the sandbox.
      env: { ...(confinement?.cache && { CARGO_TARGET_DIR: join(confinement.cache, 'cargo') }), ...definition.env },
      confinement: confinement && {
        ...confinement,
        readable: [...confinement.readable, root, ...folders],
      },
    });
    const greeting = {
      // Ours means nothing in the sandbox, or on another machine.
      processId: null,
      clientInfo: { name: 'harness-code' },
      rootUri: uriOf(root),
      workspaceFolders,
      capabilities: CLIENT_CAPABILITIES,
      initializationOptions: definition.initializationOptions,
    };
    const timeoutMs = definition.startupTimeout ?? STARTUP_TIMEOUT_MS;
    type Answer = { capabilities?: Capabilities; serverInfo?: { name: string } };
    const answer = await this.request<Answer>('initialize', greeting, context.signal, timeoutMs);
    const { diagnosticProvider, textDocumentSync } = answer?.capabilities ?? {};
    this.#canPull ||= Boolean(diagnosticProvider);
    this.documents.wantsSaves = typeof textDocumentSync !== 'object' || Boolean(textDocumentSync?.save);
    // Until it has loaded the project, it finds nothing rather than wait.
    this.#isLoading = answer?.serverInfo?.name === 'rust-analyzer';
    connection.notify('initialized', {});
    connection.notify('workspace/didChangeConfiguration', { settings });
    this.isStarted = true;
  }

  /** A server that takes too long is taken to hang, and is ended. */
  async request<T>(
    method: string,
    params: object,
    signal: AbortSignal,
    timeoutMs = this.definition.requestTimeout ?? REQUEST_TIMEOUT_MS,
  ): Promise<T | null> {
    const timer = setTimeout(() => this.connection.fail(`gave no answer in ${formatDuration(timeoutMs)}`), timeoutMs);
    try {
      return await this.connection.request<T>(method, params, signal);
    } catch (error) {
      signal.throwIfAborted();
      throw new Error(`The ${this.definition.name} language server ${messageOf(error)}.`);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Waits until it has finished its work and pushed what it has to say of `paths`, or for `limitMs`. */
  async settle(paths: readonly string[], limitMs: number, signal: AbortSignal): Promise<void> {
    const isSettled = (): boolean => {
      const quietMs = performance.now() - Math.max(this.#publishedAt, this.documents.changedAt);
      const isQuiet = !this.isBusy && quietMs >= QUIET_MS;
      // Other files can change what is true of one whose own text is as it was.
      const hasReacted = this.#canPull || this.#publishedAt > this.documents.filesChangedAt || quietMs >= RESCAN_MS;
      return isQuiet && hasReacted && paths.every((path) => this.#isCurrent(path));
    };
    const deadline = performance.now() + limitMs;
    while (!isSettled() && !this.connection.ending && performance.now() < deadline) await sleep(POLL_MS, signal);
  }

  /** What it finds in a file, pulled and pushed together. `undefined` when it has not judged the present text. */
  async diagnostics(path: string, signal: AbortSignal): Promise<Diagnostic[] | undefined> {
    if (!this.#isCurrent(path)) return undefined;
    const params = { textDocument: { uri: uriOf(path) } };
    const pulled =
      this.#canPull && this.documents.open.has(path)
        ? await this.request<{ items?: Diagnostic[] }>('textDocument/diagnostic', params, signal)
        : undefined;
    const pushed = this.#hasPushedFor(path) ? this.published.get(path)?.diagnostics : undefined;
    return [...(pulled?.items ?? []), ...(pushed ?? [])];
  }

  #isCurrent = (path: string): boolean => this.#canPull || this.#hasPushedFor(path);

  #hasPushedFor(path: string): boolean {
    const document = this.documents.open.get(path);
    return !document || this.published.get(path)?.version === document.version;
  }

  #listen(settings: JsonObject, workspaceFolders: object[]): void {
    const { peer } = this.connection;
    const section = (name = ''): unknown =>
      own(settings, name) ??
      name
        .split('.')
        .filter(Boolean)
        .reduce<unknown>((value, key) => (isObject(value) ? own(value, key) : undefined), settings);
    peer.onRequest('workspace/configuration', ({ items }: { items: { section?: string }[] }) =>
      items.map((item) => section(item.section) ?? null),
    );
    peer.onRequest('workspace/workspaceFolders', () => workspaceFolders);
    peer.onRequest('workspace/applyEdit', () => ({ applied: false }));
    peer.onRequest('client/registerCapability', ({ registrations }: { registrations: { method: string }[] }) => {
      this.#canPull ||= registrations.some(({ method }) => method === 'textDocument/diagnostic');
      return null;
    });
    // The rest only want to be acknowledged.
    peer.onRequest(() => null);

    peer.onUnhandledProgress(({ token, value }) => {
      if (value?.kind === 'begin') this.#tasks.add(token);
      else if (value?.kind === 'end') this.#tasks.delete(token);
    });
    peer.onNotification('experimental/serverStatus', (status: { quiescent: boolean; message?: string }) => {
      this.#isLoading = !status.quiescent;
      this.complaint = status.message && oneLine(status.message, 400);
    });
    peer.onNotification('window/showMessage', ({ type, message }: { type: number; message: string }) => {
      if (type === ERROR) this.complaint = oneLine(message, 400);
    });
    type Publication = { uri: string; version?: number; diagnostics: Diagnostic[] };
    peer.onNotification('textDocument/publishDiagnostics', ({ uri, version, diagnostics }: Publication) => {
      const path = pathOf(uri);
      const document = this.documents.open.get(path);
      this.#publishedAt = performance.now();
      if (!document && diagnostics.length === 0) this.published.delete(path);
      else if (document || this.published.has(path) || this.published.size < MAX_PUBLISHED_FILES)
        this.published.set(path, { diagnostics, version: version ?? document?.version });
    });
  }
}
