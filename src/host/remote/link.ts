import { messageOf, onAbort, sleep } from '../../util/index.ts';
import type { Environment } from '../supervisor.ts';
import type { Address } from './address.ts';
import { Channel, type Request } from './channel.ts';
import { ConnectionLost } from './faults.ts';

const RETRY_PAUSES_MS = [250, 500, 1000, 2000, 4000];
/** A request that ends the connection each time is not sent for ever. */
const MAX_SENDS = 3;
/** For this long after the machine has been given up on, requests fail at once, so that a series of them does not wait in turn. */
const FAIL_FAST_MS = 2000;
/** How long `hurrying` bears with silence: just over one heartbeat. */
const SHORT_SILENCE_MS = 6000;

/** What the far side says of itself. A program that is missing there is empty. */
export interface HostInfo {
  /** The connection's own files. */
  folder: string;
  system: string;
  release: string;
  isRoot: boolean;
  home: string;
  /** Where a login starts. */
  start: string;
  programs: Record<'bash' | 'rg' | 'bwrap', string>;
  /** The least by which the far clock is ahead of ours, in milliseconds. */
  clockOffset: number;
  env: Environment;
}

/** A connection that is made again when it has been lost. All the sessions of a run share one. */
export class Link {
  readonly address: Address;
  /** Listeners that are told, in a sentence, when the connection is found lost and when it is back. */
  readonly watchers = new Set<(news: string) => void>();
  readonly #env: Environment;
  #channel: Channel;
  #greeting: HostInfo;
  #reconnecting: Promise<Channel> | undefined;
  #retrying = new AbortController();
  #outage: { fault: Error; failsFastUntil: number } | undefined;

  /** `env` is what the carrier runs with. */
  static async open(address: Address, env: Environment): Promise<Link> {
    const channel = new Channel(address.carrier(true), env, address.origin.startsWith('ssh:'));
    try {
      return new Link(address, env, channel, await greet(channel, ''));
    } catch (error) {
      throw new Error(`Cannot work on ${address.origin}: ${messageOf(error)}.`);
    }
  }

  private constructor(address: Address, env: Environment, channel: Channel, greeting: HostInfo) {
    this.address = address;
    this.#env = env;
    this.#channel = channel;
    this.#greeting = greeting;
  }

  get greeting(): HostInfo {
    return this.#greeting;
  }

  get isOpen(): boolean {
    return this.#channel.isOpen;
  }

  /** Rejects when the machine stays out of reach. A later call tries again. */
  async channel(): Promise<Channel> {
    if (this.#channel.isOpen) return this.#channel;
    if (this.#outage && performance.now() < this.#outage.failsFastUntil) throw this.#outage.fault;
    this.#reconnecting ??= this.#reconnect().finally(() => {
      this.#reconnecting = undefined;
    });
    return this.#reconnecting;
  }

  /** Sends again after a lost connection, so the request must be safe to repeat. Requests keep the order in which they were made. */
  async ask(request: Request, subject?: string): Promise<Buffer[]> {
    for (let sends = 1; ; sends += 1) {
      try {
        return await (await this.channel()).ask(request, subject);
      } catch (error) {
        if (!(error instanceof ConnectionLost)) throw error;
        if (sends === MAX_SENDS)
          throw new Error(`The connection to ${this.address.name} keeps ending: ${error.message}.`);
      }
    }
  }

  /** The far side stops all that was started over it. A later request connects again. */
  close(): void {
    this.#channel.close();
  }

  /** While `work` lasts, a machine that is silent for a few seconds is given up on. */
  async hurrying(work: () => Promise<void>): Promise<void> {
    let heard = this.#channel.heardAt;
    const timer = setInterval(() => {
      if (this.#channel.heardAt === heard) {
        this.#giveUp('it does not answer');
        this.#retrying.abort();
        this.#channel.close();
      }
      heard = this.#channel.heardAt;
    }, SHORT_SILENCE_MS);
    await work().finally(() => clearInterval(timer));
  }

  #giveUp(why: string): Error {
    const fault = new Error(`${this.address.name} is out of reach: ${why}.`);
    this.#outage = { fault, failsFastUntil: performance.now() + FAIL_FAST_MS };
    return fault;
  }

  #tell(news: string): void {
    for (const watcher of this.watchers) watcher(news);
  }

  async #reconnect(): Promise<Channel> {
    const { name } = this.address;
    if (!this.#outage) this.#tell(`The connection to ${name} was lost. Connecting again.`);
    this.#retrying = new AbortController();
    const { signal } = this.#retrying;
    for (let tries = 0; ; tries += 1) {
      // By now the terminal belongs to the front end.
      const channel = new Channel(this.address.carrier(false), this.#env, false);
      const stopWatching = onAbort(signal, () => channel.close('it does not answer'));
      try {
        this.#greeting = await greet(channel, this.#greeting.folder).finally(stopWatching);
        [this.#channel, this.#outage] = [channel, undefined];
        this.#tell(`${name} is connected again.`);
        return channel;
      } catch (error) {
        const pause = RETRY_PAUSES_MS[tries];
        if (pause === undefined || signal.aborted) throw this.#giveUp(messageOf(error));
        await sleep(pause, signal).catch(() => {});
      }
    }
  }
}

async function greet(channel: Channel, earlierFolder: string): Promise<HostInfo> {
  const [facts = '', variables = ''] = await channel.ask(['hello', earlierFolder], 'harness needs it').then(
    (parts) => parts.map(String),
    (error: unknown) => {
      channel.close();
      throw error;
    },
  );
  const [folder = '', system = '', release = '', user, home = '/', start = '/', ...rest] = facts.split('\0');
  const [bash = '', rg = '', bwrap = '', time = ''] = rest;
  const lines = variables.split(variables.includes('\0') ? '\0' : '\n');
  const env = Object.fromEntries(
    lines.map((line) => /^([^=]+)=(.*)$/s.exec(line)?.slice(1) ?? []).filter(([name]) => name),
  );
  // A relative folder on the PATH would let a project supply a program.
  const absolute = (path: string): string => (path.startsWith('/') ? path : '');
  return {
    folder,
    system,
    release,
    isRoot: user === '0',
    home,
    start,
    programs: { bash: absolute(bash), rg: absolute(rg), bwrap: absolute(bwrap) },
    clockOffset: Math.floor(Number.parseFloat(time) * 1000) - Date.now() || 0,
    env,
  };
}
