// Makes the sandbox's localhost and the user's look like one. What listens inside is forwarded to the user's loopback,
// and what listens outside has a stand-in inside, where a connection can be held and asked about.
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import type { NetworkAccess } from '../../../core/confinement.ts';
import { oneAtATime } from '../../../util/index.ts';
import { relay } from './dial.ts';
import type { Address, NamespaceHolder } from './holder.ts';
import { PROXY } from './proxy.ts';
import { loopbackListeners, socketCounts } from './tables.ts';

const OUTSIDE = '/proc/self/net';
/** While the counts of sockets stay the same, a table is read only this often. */
const FRESH_MS = 2000;
const MAX_PORTS = 200;

const keyOf = ({ host, port }: Address): string => `${host} ${port}`;

export interface Forwards {
  /** The ports of the user's loopback that any of the session's networks has forwarded. None is a server of the user's. */
  taken: Set<number>;
  onChange: NetworkAccess['onForward'];
}

export class Ports {
  readonly #holder: NamespaceHolder;
  readonly #onOutbound: (client: Socket, address: Address) => void;
  readonly #shared: Forwards;
  readonly #standIns = new Map<string, Server>();
  /** By the port inside. */
  readonly #forwards = new Map<number, Server>();
  readonly #readings = new Map<string, { counts: string; at: number }>();
  readonly #inTurn = oneAtATime();

  constructor(holder: NamespaceHolder, onOutbound: (client: Socket, address: Address) => void, shared: Forwards) {
    this.#holder = holder;
    this.#onOutbound = onOutbound;
    this.#shared = shared;
  }

  /** Catches up with both sides. */
  refresh(): Promise<void> {
    return this.#inTurn(async () => {
      // The order matters: a forward that is about to close must not be taken for a server of the user's.
      const inside = await this.#changes(this.#holder.tables);
      const isTheirs = (address: Address): boolean =>
        address.port !== PROXY.port && !this.#standIns.has(keyOf(address));
      if (inside) await this.#forward(inside.filter(isTheirs));
      const outside = await this.#changes(OUTSIDE);
      if (outside) await this.#standInFor(outside);
    });
  }

  hasStandInAt(port: number): boolean {
    return ['127.0.0.1', '::1'].some((host) => this.#standIns.has(keyOf({ host, port })));
  }

  close(): Promise<void> {
    return this.#inTurn(() => this.#forward([]).then(() => this.#standInFor([])));
  }

  /** The listeners there, unless they are likely to be the same as last time. */
  async #changes(tables: string): Promise<Address[] | undefined> {
    const [last, counts] = [this.#readings.get(tables), socketCounts(tables)];
    if (last?.counts === counts && Date.now() - last.at < FRESH_MS) return undefined;
    this.#readings.set(tables, { counts, at: Date.now() });
    return (await loopbackListeners(tables)).slice(0, MAX_PORTS);
  }

  async #forward(listeners: Address[]): Promise<void> {
    for (const [port, server] of this.#forwards) {
      if (listeners.some((listener) => listener.port === port)) continue;
      this.#forwards.delete(port);
      this.#shared.taken.delete(portOf(server));
      this.#shared.onChange(port, undefined);
      server.close();
    }
    for (const { port } of listeners) {
      if (this.#forwards.has(port)) continue;
      // A server that is started again may have chosen the other address.
      const connect = (): Promise<Socket> =>
        this.#holder.connect({ host: '127.0.0.1', port }).catch(() => this.#holder.connect({ host: '::1', port }));
      const server = createServer({ allowHalfOpen: true }, (client) => relay(client.unref(), connect())).unref();
      const listen = (at: number): Promise<unknown> => once(server.listen(at, '127.0.0.1'), 'listening');
      // The user may have it on the other loopback address, and `localhost` must go on meaning theirs.
      await listen(this.hasStandInAt(port) ? 0 : port).catch(() => listen(0));
      this.#forwards.set(port, server);
      this.#shared.taken.add(portOf(server));
      this.#shared.onChange(port, portOf(server));
    }
  }

  async #standInFor(listeners: Address[]): Promise<void> {
    const ours = new Set([...this.#forwards.keys(), ...this.#shared.taken]);
    const wanted = new Map(listeners.flatMap((address) => (ours.has(address.port) ? [] : [[keyOf(address), address]])));
    for (const [key, server] of this.#standIns) if (!wanted.has(key) && this.#standIns.delete(key)) server.close();
    const opening = [...wanted].map(async ([key, address]) => {
      if (!this.#standIns.has(key))
        this.#standIns.set(key, await this.#holder.listen(address, (client) => this.#onOutbound(client, address)));
    });
    // Where the port is in use inside, that server is the one to reach.
    await Promise.allSettled(opening);
  }
}

const portOf = (server: Server): number => (server.address() as AddressInfo).port;
