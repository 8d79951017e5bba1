import { PROXY_URL } from '../../../../plugin/net.ts';
import { type Block, describeBlock, type NetworkAccess } from '../../../../plugin/shell.ts';
import { bareHost, isLoopback, portOf } from '../../../../util/index.ts';
import { type BrowserNetwork, LOOPBACK } from './network.ts';

/** In the sandbox, which asks about hosts as it does for a command. */
export class ConfinedNetwork implements BrowserNetwork {
  readonly proxy = { server: PROXY_URL, bypass: LOOPBACK };
  readonly #access: NetworkAccess;
  readonly #blocks: Block[] = [];

  constructor(access: NetworkAccess) {
    this.#access = access;
  }

  get isAsking(): boolean {
    return this.#access.isAsking();
  }

  during<T>(_url: URL | undefined, action: () => Promise<T>): Promise<T> {
    return action();
  }

  faultAt(url: URL): 'blocked' | undefined {
    const host = isLoopback(url.hostname) ? 'localhost' : bareHost(url.hostname);
    const isThere = ({ destination }: Block): boolean => destination?.host === host && destination.port === portOf(url);
    return this.#collected().some(isThere) ? 'blocked' : undefined;
  }

  takeBlocks(): string[] {
    return [...new Set(this.#collected().splice(0).map(describeBlock))];
  }

  close(): void {}

  /** Chrome looks no name up, so a block that is about no connection is another process's. */
  #collected(): Block[] {
    this.#blocks.push(...this.#access.takeBlocks().filter(({ destination }) => destination?.port));
    return this.#blocks;
  }
}
