// One connection to a server, from its handshake to its end.
import { basename } from 'node:path';
import {
  Client,
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
  UrlElicitationRequiredError,
} from '@modelcontextprotocol/client';
import { MCP_RELAY } from '../../../plugin/index.ts';
import { abortAfter, messageOf, oneAtATime, unlessAborted, VERSION, within } from '../../../util/index.ts';
import { type Catalogue, fetchCatalogue } from './catalogue.ts';
import { elicit } from './elicitation.ts';
import { isRemote, type ServerConfig, type ServerContext } from './entry.ts';
import { LoginNeeded, SessionExpired } from './errors.ts';
import { mendResult } from './mend.ts';
import { rememberChallenge } from './oauth.ts';
import { RelayedTransport } from './relayed.ts';
import { remoteTransport } from './remote.ts';
import { StdioTransport } from './stdio.ts';

const FAREWELL_MS = 300;
const MAX_LIST_PAGES = 1000;
const LIST_DEBOUNCE_MS = 20;
const OUTCOME_UNKNOWN = 'The call was not repeated, and may or may not have taken effect';

type Negotiation = 'legacy' | 'auto';

/**
 * The handshakes to try. `auto` first asks for the newest revision, a request that some older servers die of or never
 * answer. So a process gets it only after refusing the older handshake.
 */
const NEGOTIATIONS: Record<ServerConfig['type'], [Negotiation, Negotiation?]> = {
  stdio: ['legacy', 'auto'],
  http: ['auto', 'legacy'],
  sse: ['legacy'],
  sdk: ['legacy'],
};

export interface Watcher {
  /** Gives up connecting. */
  signal: AbortSignal;
  timeoutMs: number;
  log(line: string): void;
  onCatalogue(catalogue: Catalogue): void;
  onSecret(secret: string): void;
  /** The connection has ended, other than by `close`. */
  onLost(cause: Error): void;
}

export async function connect(
  name: string,
  config: ServerConfig,
  context: ServerContext,
  watcher: Watcher,
): Promise<Connection> {
  const deadline = abortAfter(watcher.timeoutMs);
  const signal = AbortSignal.any([watcher.signal, deadline]);
  let [negotiation, next] = NEGOTIATIONS[config.type];
  for (;;) {
    signal.throwIfAborted();
    const connection = new Connection(name, config, context, watcher, negotiation);
    try {
      await unlessAborted(connection.open(), signal);
      return connection;
    } catch (error) {
      const cause = deadline.aborted
        ? new Error(`it did not answer within ${watcher.timeoutMs / 1000}s. MCP_TIMEOUT sets that limit, in ms`)
        : connection.causeOf(error);
      await connection.close();
      const isHandshake = error instanceof ProtocolError || hasCode(error, SdkErrorCode.EraNegotiationFailed);
      if (!next || !isHandshake || signal.aborted) throw cause;
      [negotiation, next] = [next, undefined];
    }
  }
}

const hasCode = (error: unknown, code: SdkErrorCode): boolean => error instanceof SdkError && error.code === code;

export class Connection {
  readonly client: Client;
  readonly #name: string;
  readonly #config: ServerConfig;
  readonly #context: ServerContext;
  readonly #watcher: Watcher;
  readonly #lifetime = new AbortController();
  readonly #inTurn = oneAtATime();
  #transport: Transport | undefined;
  #isOpen = false;
  #isChecking = false;

  constructor(name: string, config: ServerConfig, context: ServerContext, watcher: Watcher, mode: Negotiation) {
    this.#name = name;
    this.#config = config;
    this.#context = context;
    this.#watcher = watcher;
    const { log } = watcher;
    const onChanged = (): void => void this.#list().catch((error: unknown) => log(messageOf(error)));
    const relist = { autoRefresh: false, debounceMs: LIST_DEBOUNCE_MS, onChanged };
    const client = new Client(
      { name: 'harness-code', version: VERSION },
      {
        capabilities: { roots: {}, elicitation: { form: {}, url: {} } },
        versionNegotiation: { mode },
        listChanged: { tools: relist, prompts: relist, resources: relist },
        listMaxPages: MAX_LIST_PAGES,
        logger: { warn: log },
      },
    );
    const { remote, folders } = context.setup;
    const roots = remote && config.type === 'stdio' && !config.origin ? [remote.localCwd] : folders;
    client.setRequestHandler('roots/list', () => ({ roots: roots.map(rootOf) }));
    client.setRequestHandler('elicitation/create', ({ params }) => elicit(name, params, context));
    client.setNotificationHandler('notifications/message', ({ params: { level, data } }) =>
      log(`${level}: ${typeof data === 'string' ? data : JSON.stringify(data)}`),
    );
    client.onclose = () => this.#lose(new Error(this.#ending));
    client.onerror = (error) => {
      if (!this.#isOpen) return;
      log(error.message);
      if (isRemote(config)) void this.#checkAfter(error);
    };
    this.client = client;
  }

  async open(): Promise<void> {
    const { log, timeoutMs: timeout } = this.#watcher;
    const { signal } = this.#lifetime;
    const config = this.#config;
    if (config.type === 'stdio') {
      const env = { ...this.#context.sessionVariables?.(), ...config.env };
      this.#transport = new StdioTransport(
        { ...config, env },
        this.#context[config.origin ? 'workspace' : 'local'],
        log,
      );
    } else if (config.type === 'sdk')
      this.#transport = new RelayedTransport(this.#name, this.#context.service?.(MCP_RELAY));
    else this.#transport = await remoteTransport(this.#name, config, this.#context, signal, this.#watcher.onSecret);
    // The client calls a listener that is already there before its own.
    this.#transport.onmessage = (message) => mendResult(message, log);
    await this.client.connect(this.#transport, { timeout, signal });
    await this.#list();
    const { name = 'the server', version = '' } = this.client.getServerVersion() ?? {};
    log(`Connected to ${name} ${version}, with protocol ${this.client.getNegotiatedProtocolVersion()}.`);
    this.#isOpen = true;
  }

  async close(): Promise<void> {
    const [transport, wasOpen] = [this.#transport, this.#isOpen];
    this.#isOpen = false;
    if (wasOpen && transport instanceof StreamableHTTPClientTransport)
      await within(
        FAREWELL_MS,
        transport.terminateSession().catch(() => {}),
      );
    this.#lifetime.abort();
    await Promise.allSettled([this.client.close(), transport?.close()]);
  }

  /** What a failed request means for whoever made it. */
  explain(error: unknown): unknown {
    if (error instanceof SdkHttpError && error.data.status === 404 && this.#transport?.sessionId)
      return new SessionExpired('it has ended the session');
    if (hasCode(error, SdkErrorCode.RequestTimeout)) return new Error(`it took too long to answer. ${OUTCOME_UNKNOWN}`);
    if (hasCode(error, SdkErrorCode.ConnectionClosed) || error instanceof TypeError)
      return new Error(
        `${messageOf(this.causeOf(error)).replace(/\.$/, '')}. ${OUTCOME_UNKNOWN}. The next call reconnects`,
      );
    if (error instanceof UrlElicitationRequiredError) {
      const pages = error.elicitations.map(({ message, url }) => `${url} (${message})`);
      return new Error(`the user must first visit ${pages.join(' and ')}`);
    }
    return this.causeOf(error);
  }

  /** The client's error, in words that say what to do. */
  causeOf(error: unknown): unknown {
    if (error instanceof InsufficientScopeError && isRemote(this.#config)) {
      const { requiredScope: scope, resourceMetadataUrl } = error;
      rememberChallenge(this.#config, this.#context.setup, { scope, resourceMetadataUrl });
      return new LoginNeeded(`it needs a log-in with the scope ${scope ?? 'that it lacks'}`);
    }
    if (error instanceof SdkHttpError) {
      const { status } = error.data;
      const isRefusal = status === 401 || status === 403;
      return new Error(isRefusal ? `it refused the credentials (HTTP ${status})` : `HTTP ${status}. ${error.message}`);
    }
    return hasCode(error, SdkErrorCode.ConnectionClosed) ? new Error(this.#ending) : error;
  }

  get #ending(): string {
    return (this.#transport instanceof StdioTransport && this.#transport.ending) || 'the connection was lost';
  }

  /** One after another, so that an older list never replaces a newer. */
  #list(): Promise<void> {
    const { timeoutMs: timeout, log, onCatalogue } = this.#watcher;
    return this.#inTurn(async () => {
      const catalogue = await fetchCatalogue(this.client, { timeout }, log);
      if (!this.#lifetime.signal.aborted) onCatalogue(catalogue);
    });
  }

  /** Over HTTP nothing announces a server's end, and calls in flight would wait out their time. */
  async #checkAfter(error: Error): Promise<void> {
    // The older transport would reopen its stream as a new session, with no handshake.
    if (error instanceof SseError) return this.#lose(new Error(this.#ending));
    if (this.#isChecking) return;
    this.#isChecking = true;
    const options = { timeout: this.#watcher.timeoutMs };
    try {
      await (this.client.getProtocolEra() === 'modern' ? this.client.discover(options) : this.client.ping(options));
    } catch (failure) {
      const isGone = failure instanceof TypeError || failure instanceof SdkHttpError || failure instanceof LoginNeeded;
      if (isGone) this.#lose(this.causeOf(failure) as Error);
    }
    this.#isChecking = false;
  }

  #lose(cause: Error): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#watcher.log(`Disconnected: ${cause.message}`);
    this.#watcher.onLost(cause);
    void this.close();
  }
}

function rootOf(folder: string): { uri: string; name: string } {
  const url = new URL('file://');
  url.pathname = folder.replaceAll('%', '%25');
  return { uri: url.href, name: basename(folder) };
}
