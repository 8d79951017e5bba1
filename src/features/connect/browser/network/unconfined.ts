// With no sandbox, each host is put to the gate, as for WebFetch.

import type { Context, Decision, NetworkEffect } from '../../../../plugin/index.ts';
import { connectOnward, type PrivateProxy, Routes, startPrivateProxy } from '../../../../plugin/net.ts';
import { codeOf, deferred, isLoopback, messageOf, portOf } from '../../../../util/index.ts';
import { type BrowserNetwork, LOOPBACK, NO_WAY_OUT } from './network.ts';

const MAX_FAULTS = 20;

type Fault = { kind: 'notListening' } | { kind: 'blocked'; text: string };

const keyOf = (url: URL): string => `${url.hostname}:${portOf(url)}`;

export class UnconfinedNetwork implements BrowserNetwork {
  readonly #context: Context;
  readonly #routes = new Routes();
  /** By host. A yes holds until the browser ends, and a no until the next `open`. */
  readonly #decisions = new Map<string, Promise<Decision>>();
  readonly #refused: string[] = [];
  readonly #faults = new Map<string, Fault>();
  /** Resolved while an action runs. A page that wants a new host at another time waits, as there is no call to ask in. */
  #attended = deferred<void>();
  #questions = 0;
  #proxy: PrivateProxy | undefined;

  /** Another machine can't reach the proxy, so there pages get its localhost and nothing else. */
  static async start(context: Context): Promise<UnconfinedNetwork> {
    const network = new UnconfinedNetwork(context);
    if (context.setup.remote) return network;
    network.#proxy = await startPrivateProxy((url, client) =>
      network.#connect(url).catch((error: unknown) => {
        // An answer from the proxy would pass for the server's.
        client.destroy();
        throw error;
      }),
    );
    return network;
  }

  private constructor(context: Context) {
    this.#context = context;
  }

  get proxy(): BrowserNetwork['proxy'] {
    if (!this.#proxy) return { server: NO_WAY_OUT, bypass: LOOPBACK };
    const { server, username, password } = this.#proxy;
    return { server, username, password, bypass: '<-loopback>' };
  }

  get isAsking(): boolean {
    return this.#questions > 0;
  }

  async during<T>(url: URL | undefined, action: () => Promise<T>): Promise<T> {
    this.#attended.resolve();
    try {
      if (url) {
        if (!this.#proxy && !isLoopback(url.hostname))
          throw new Error("On another machine, the browser reaches only that machine's localhost. Use WebFetch.");
        for (const host of this.#refused.splice(0)) this.#decisions.delete(host);
        await this.#admit(url, this.#routes.to(url).effects);
      }
      return await action();
    } finally {
      this.#attended = deferred();
    }
  }

  faultAt(url: URL): Fault['kind'] | undefined {
    return this.#faults.get(keyOf(url))?.kind;
  }

  takeBlocks(): string[] {
    const texts = [...this.#faults.values()].flatMap((fault) => (fault.kind === 'blocked' ? fault.text : []));
    this.#faults.clear();
    return [...new Set(texts)];
  }

  close(): void {
    this.#proxy?.close();
  }

  async #connect(url: URL): ReturnType<typeof connectOnward> {
    const { setup, signal } = this.#context;
    if (url.origin === NO_WAY_OUT) throw new Error('It was only to log in.');
    this.#faults.delete(keyOf(url));
    try {
      const route = this.#routes.to(url);
      await this.#admit(url, route.effects);
      const way = await route.resolve(setup.env, signal);
      if (way === 'private') return await this.#connect(url);
      return await connectOnward(url, setup.env, way.addresses);
    } catch (error) {
      const code = codeOf(error);
      const text = code ? `${url.host} could not be reached (${code}).` : messageOf(error);
      if (this.#faults.size < MAX_FAULTS)
        this.#faults.set(keyOf(url), code === 'ECONNREFUSED' ? { kind: 'notListening' } : { kind: 'blocked', text });
      throw error;
    }
  }

  async #admit(url: URL, effects: NetworkEffect[]): Promise<void> {
    for (const effect of effects) {
      const decision = this.#decisions.get(effect.host) ?? this.#decide(url, effect);
      this.#decisions.set(effect.host, decision);
      const { allowed, reason } = await decision;
      if (!allowed) throw new Error(`${url.hostname} was blocked, because ${reason}. Do not reach it another way.`);
    }
  }

  async #decide({ origin }: URL, effect: NetworkEffect): Promise<Decision> {
    await this.#attended.promise;
    this.#questions += 1;
    const decision = await this.#context.gate
      .permit({ tool: 'Browser', input: { url: origin }, summary: `connect to ${origin}`, effects: [effect] })
      .finally(() => this.#questions--);
    if (!decision.allowed) this.#refused.push(effect.host);
    return decision;
  }
}
