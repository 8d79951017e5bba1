import type { BrowserContextOptions } from 'playwright-core';

/** An address that is never reached. What is sent to it as a proxy goes nowhere. */
export const NO_WAY_OUT = 'http://nowhere.invalid';
/** As Chrome's list of what goes round a proxy. The first entry drops its own, which has link-local addresses too. */
export const LOOPBACK = '<-loopback>,localhost,*.localhost,127.0.0.1,[::1]';

/** How pages reach hosts, each of which someone has to allow. */
export interface BrowserNetwork {
  readonly proxy: NonNullable<BrowserContextOptions['proxy']>;
  /** Whether a connection waits for a person's answer. */
  readonly isAsking: boolean;
  /** Runs one of the model's actions, which with `url` opens that. */
  during<T>(url: URL | undefined, action: () => Promise<T>): Promise<T>;
  /** Why the action's connection to `url` was not made, where Chrome can't tell. */
  faultAt(url: URL): 'blocked' | 'notListening' | undefined;
  /** A sentence for each host that was kept from a page since the last call. */
  takeBlocks(): string[];
  close(): void;
}
