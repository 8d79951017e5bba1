// The process that keeps a network namespace alive. Node can't open a socket in another namespace, so it opens them and
// hands them over.
import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket as Datagrams } from 'node:dgram';
import { closeSync, openSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import { type Deferred, deferred, oneLine } from '../../../util/index.ts';

export interface Address {
  host: string;
  port: number;
}

/**
 * It ends with its input, since Node keeps quiet about a channel that closes while a socket is on its way. A connection
 * is paused, or what the other end says first would be read here.
 */
const SCRIPT = `
const open = {
  listen: (address, done) => require('net').createServer().listen({ ...address, ipv6Only: true }, done),
  connect: (address, done) => require('net').connect(address, done).pause(),
  bind: ({ host, port }, done) => require('dgram').createSocket('udp4').bind(port, host, done),
};
process.on('message', ({ id, verb, address }) => {
  const socket = open[verb](address, () => process.send({ id }, socket, () => socket.close?.()));
  socket.on('error', ({ code }) => process.send({ id, code }));
});
process.stdin.on('close', () => process.exit()).resume();
process.send({ id: 0, pid: process.pid });`;

interface Reply {
  id: number;
  pid?: number;
  code?: string;
}

export class NamespaceHolder {
  /** The namespace's own `/proc/net`. */
  tables = '';
  /** The flags with which `nsenter` joins it. */
  readonly entry: string[] = [];
  readonly #child: ChildProcess;
  readonly #waiting = new Map<number, Deferred<unknown>>();
  readonly #namespaces: number[] = [];
  #lastId = 0;

  /** Rejects, with bubblewrap's complaint, where there can be none. */
  static async start(bwrap: string, needsUserNamespace: boolean): Promise<NamespaceHolder> {
    const holder = new NamespaceHolder(bwrap, needsUserNamespace);
    const pid = await holder.#replyTo<number>(0);
    holder.tables = `/proc/${pid}/net`;
    // Held open, a namespace can't be mistaken for that of a later process with the same id.
    for (const kind of needsUserNamespace ? ['user', 'net'] : ['net']) {
      holder.#namespaces.push(openSync(`/proc/${pid}/ns/${kind}`, 'r'));
      holder.entry.push(`--${kind}=/proc/${process.pid}/fd/${holder.#namespaces.at(-1)}`, '--preserve-credentials');
    }
    return holder;
  }

  private constructor(bwrap: string, needsUserNamespace: boolean) {
    const isolation = [...(needsUserNamespace ? ['--unshare-user'] : []), '--unshare-net'];
    const rights = ['--cap-drop', 'ALL', '--cap-add', 'CAP_NET_BIND_SERVICE'];
    const argv = [...isolation, ...rights, '--dev-bind', '/', '/', '--', process.execPath, '-e', SCRIPT];
    this.#child = spawn(bwrap, argv, { cwd: '/', env: {}, detached: true, stdio: ['pipe', 'ignore', 'pipe', 'ipc'] });
    let complaint = '';
    const fail = (): void => {
      for (const { reject } of this.#waiting.values()) reject(new Error(oneLine(complaint) || 'its network has ended'));
    };
    this.#child.stderr?.on('data', (chunk) => (complaint += chunk));
    this.#child.on('error', fail).on('close', fail);
    (this.#child.stdin as Socket | null)?.unref();
    this.#child.on('message', ({ id, pid, code }: Reply, socket) => {
      const waiting = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (this.#waiting.size === 0) this.#keepProcessAlive(false);
      if (code) waiting?.reject(Object.assign(new Error(code), { code }));
      else waiting?.resolve(socket ?? pid);
    });
  }

  get isAlive(): boolean {
    return this.#child.connected && this.#child.stdin?.destroyed === false;
  }

  async listen(address: Address, onConnection: (socket: Socket) => void): Promise<Server> {
    const server = await this.#open<Server>('listen', address);
    return Object.assign(server, { allowHalfOpen: true }).on('connection', onConnection).unref();
  }

  async connect(address: Address): Promise<Socket> {
    return Object.assign(await this.#open<Socket>('connect', address), { allowHalfOpen: true });
  }

  async bind(address: Address): Promise<Datagrams> {
    return (await this.#open<Datagrams>('bind', address)).unref();
  }

  close(): void {
    for (const namespace of this.#namespaces.splice(0)) closeSync(namespace);
    this.#child.stdin?.destroy();
  }

  async #open<T>(verb: 'listen' | 'connect' | 'bind', address: Address): Promise<T> {
    if (!this.isAlive) throw new Error('its network has ended');
    this.#child.send({ id: ++this.#lastId, verb, address });
    return this.#replyTo(this.#lastId);
  }

  #replyTo<T>(id: number): Promise<T> {
    const reply = deferred<unknown>();
    this.#waiting.set(id, reply);
    this.#keepProcessAlive(true);
    return reply.promise as Promise<T>;
  }

  #keepProcessAlive(isWanted: boolean): void {
    for (const handle of [this.#child, this.#child.channel, this.#child.stderr as Socket | null])
      handle?.[isWanted ? 'ref' : 'unref']();
  }
}
