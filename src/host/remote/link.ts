import { sleep } from '../../core/async.ts';
import { messageOf } from '../../core/errors.ts';
import type { Environment } from '../supervisor.ts';
import type { Address } from './address.ts';
import { Channel, type Request } from './channel.ts';
import { ConnectionLost } from './faults.ts';

const RETRY_PAUSES_MS = [250, 500, 1000, 2000, 4000];
/** A request that ends the connection each time is not sent for ever. */
const MAX_SENDS = 3;

/** What the far side says of itself. A program that is missing there is empty. */
export interface Greeting {
  /** The connection's own files. */
  folder: string;
  system: string;
  release: string;
  isRoot: boolean;
  home: string;
  /** Where a login starts. */
  start: string;
  programs: Record<'bash' | 'rg' | 'bwrap', string>;
  /** Its clock less ours, at the least. */
  clockOffset: number;
  env: Environment;
}

/** A connection that is made again when it has been lost. All the sessions of a run share one. */
export class Link {
  readonly address: Address;
  /** Each is told, in a sentence, when the connection has had to be made again. */
  readonly watchers = new Set<(news: string) => void>();
  /** Each is awaited before anything is created over this connection, so that it is not blamed on a confined process. */
  readonly writeWatchers = new Set<(path: string) => Promise<void>>();
  readonly #env: Environment;
  #channel: Channel;
  #greeting: Greeting;
  #reconnecting: Promise<Channel> | undefined;

  /** `env` is what the carrier runs with. */
  static async open(address: Address, env: Environment): Promise<Link> {
    const channel = new Channel(address.carrier(true), env, address.origin.startsWith('ssh:'));
    try {
      return new Link(address, env, channel, await greet(channel, ''));
    } catch (error) {
      throw new Error(`Cannot work on ${address.origin}: ${messageOf(error)}.`);
    }
  }

  private constructor(address: Address, env: Environment, channel: Channel, greeting: Greeting) {
    this.address = address;
    this.#env = env;
    this.#channel = channel;
    this.#greeting = greeting;
  }

  get greeting(): Greeting {
    return this.#greeting;
  }

  get isOpen(): boolean {
    return this.#channel.isOpen;
  }

  /** Rejects when the machine stays out of reach. The next call tries again. */
  async channel(): Promise<Channel> {
    if (this.#channel.isOpen) return this.#channel;
    this.#reconnecting ??= this.#reconnect().finally(() => {
      this.#reconnecting = undefined;
    });
    return this.#reconnecting;
  }

  /** For a request that does no harm if it is carried out twice. Requests keep the order in which they were made. */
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

  async #reconnect(): Promise<Channel> {
    const { name } = this.address;
    for (const watcher of this.watchers) watcher(`The connection to ${name} was lost. Connecting again.`);
    for (let tries = 0; ; tries += 1) {
      // By now the terminal belongs to the front end.
      const channel = new Channel(this.address.carrier(false), this.#env, false);
      try {
        this.#greeting = await greet(channel, this.#greeting.folder);
        this.#channel = channel;
        return channel;
      } catch (error) {
        const pause = RETRY_PAUSES_MS[tries];
        if (pause === undefined) throw new Error(`${name} is out of reach: ${messageOf(error)}.`);
        await sleep(pause);
      }
    }
  }
}

async function greet(channel: Channel, earlierFolder: string): Promise<Greeting> {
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
