import type { NetworkEffect } from '../core/action.ts';
import { evidentAddresses, hostnameOf, isPrivateAddress, lookUpAddresses } from '../host/addresses.ts';
import { proxyFor } from '../host/proxy.ts';
import type { Environment } from '../host/supervisor.ts';
import { unlessAborted } from '../util/index.ts';

/** What was approved, and how to reach no more than that. */
export interface Route {
  effects: NetworkEffect[];
  /**
   * Looks the name up, so it must wait for approval. Gives the addresses to connect to, which a proxy may leave unknown,
   * or says that the name leads to a private one that `effects` lack. The next route to it will have that.
   */
  resolve(env: Environment, signal: AbortSignal): Promise<{ addresses?: string[] } | 'private'>;
}

/** Remembers which names have led to private addresses. */
export class Routes {
  readonly #privateAddresses = new Map<string, string>();

  /** Sends nothing. */
  to(url: URL): Route {
    const host = url.hostname.replace(/\.+$/, '');
    const evident = evidentAddresses(host);
    if (evident)
      return {
        effects: [{ kind: 'network', host, isPrivate: evident.some(isPrivateAddress) }],
        resolve: async () => ({ addresses: evident }),
      };

    const declared = this.#privateAddresses.get(host);
    const effects: NetworkEffect[] = [{ kind: 'network', host }];
    if (declared) effects.push({ kind: 'network', host: hostnameOf(declared), isPrivate: true });
    return {
      effects,
      resolve: async (env, signal) => {
        const addresses = await unlessAborted(lookUpAddresses(url.hostname), signal).catch((error: unknown) => {
          // Behind a proxy, outside names often can't be looked up at all.
          if (signal.aborted || !proxyFor(url, env)) throw error;
          return undefined;
        });
        if (declared && addresses?.includes(declared)) return { addresses: [declared] };
        const found = addresses?.filter(isPrivateAddress) ?? [];
        const address = found.find((one) => !one.includes(':')) ?? found[0];
        if (address) this.#privateAddresses.set(host, address);
        else this.#privateAddresses.delete(host);
        return address ? 'private' : { addresses };
      },
    };
  }
}
