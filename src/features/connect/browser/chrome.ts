import { StringDecoder } from 'node:string_decoder';
import type { ConnectOverCDPTransport } from 'playwright-core';
import type { ChildProcess, Host, SpawnOptions } from '../../../plugin/index.ts';
import { isObject, tailOf, tryParseJson } from '../../../util/index.ts';
import { NO_WAY_OUT } from './network/network.ts';

const MAX_MESSAGE_CHARS = 128 * 1024 * 1024;
const MAX_LOG_CHARS = 2000;

/** Chrome reads the protocol on descriptor 3 and writes it on 4. As root it refuses to start with its own sandbox. */
const LAUNCHER = `mkdir -p "$HOME" || exit
[ "$(id -u)" = 0 ] && set -- "$@" --no-sandbox
exec "$@" 3<&0 4>&1 </dev/null >&2`;

const FLAGS = [
  '--headless',
  '--remote-debugging-pipe',
  '--no-startup-window',
  '--no-first-run',
  // Pages have a proxy of their own. What Chrome sends for itself goes to this one, which can't be found.
  `--proxy-server=${NO_WAY_OUT}`,
  '--host-resolver-rules=MAP *.localhost localhost, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.*, EXCLUDE ::1',
  // These would go round a proxy.
  '--disable-quic',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  // These would go through the pages' proxy, though no page asked for them.
  '--disable-features=AutofillServerCommunication,HttpsUpgrades,OptimizationHints,Translate,MediaRouter,NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-field-trial-config',
  '--disable-extensions',
  '--disable-breakpad',
  '--disable-sync',
  // The user's keyring is left alone.
  '--password-store=basic',
  '--use-mock-keychain',
  // A dev server's certificate is seldom signed.
  '--allow-insecure-localhost',
  // A snapshot would wait for a frame that loads only when it is scrolled to.
  '--blink-settings=lazyLoadEnabled=false',
  '--disable-back-forward-cache',
  '--disable-dev-shm-usage',
  '--hide-scrollbars',
  '--mute-audio',
];

export interface ChromeOptions extends Pick<SpawnOptions, 'confinement' | 'env'> {
  program: string;
  /** A new folder, which is its home and holds its profile. */
  folder: string;
  flags: string[];
}

/** A Chrome process, and the DevTools protocol over its standard streams, so that it listens on no port. */
export class Chrome implements ConnectOverCDPTransport {
  onmessage?: (message: object) => void;
  onclose?: (reason?: string) => void;
  /** The end of what it has complained of. */
  log = '';
  hasExited = false;
  #child: ChildProcess | undefined;
  readonly #decoder = new StringDecoder();
  #unfinished = '';

  async start(host: Host, { program, folder, flags, confinement, env }: ChromeOptions): Promise<void> {
    this.#child = await host.spawn({
      argv: ['sh', '-c', LAUNCHER, 'sh', program, ...FLAGS, ...flags, `--user-data-dir=${folder}/profile`],
      cwd: '/',
      confinement,
      env: { ...env, HOME: folder, XDG_CONFIG_HOME: folder, XDG_CACHE_HOME: folder, XDG_DATA_HOME: folder },
      keepsInput: true,
      onOutput: (chunk, stream) => {
        if (stream === 'stdout') this.#receive(chunk);
        else this.log = tailOf(this.log + Buffer.from(chunk).toString(), MAX_LOG_CHARS);
      },
    });
    this.#child.exited.then(() => {
      this.hasExited = true;
      this.onclose?.();
    });
  }

  send(message: object): void {
    if (this.hasExited) this.onclose?.();
    else this.#child?.write(`${JSON.stringify(message)}\0`);
  }

  close(): void {
    this.stop().catch(() => {});
  }

  async stop(): Promise<void> {
    await this.#child?.stop();
  }

  #receive(chunk: Uint8Array): void {
    const [first = '', ...rest] = this.#decoder.write(Buffer.from(chunk)).split('\0');
    const messages = [this.#unfinished + first, ...rest];
    this.#unfinished = messages.pop() ?? '';
    if (this.#unfinished.length > MAX_MESSAGE_CHARS) {
      this.#unfinished = '';
      this.close();
    }
    // Playwright expects what one message has resolved to run before the next arrives.
    for (const message of messages.map((text) => tryParseJson(text)).filter(isObject))
      setImmediate(() => this.onmessage?.(message));
  }
}
