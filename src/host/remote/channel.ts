import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { codeOf, type Deferred, deferred, messageOf, oneLine, shellQuoted } from '../../util/index.ts';
import type { Environment } from '../supervisor.ts';
import agent from './agent.sh';
import { ConnectionLost, faultFrom } from './faults.ts';
import { MarkedStream, newMark } from './marks.ts';

/** The far side sends a frame this often. Counting beats rather than time lets this process be suspended. */
const HEARTBEAT_MS = 5000;
const MAX_MISSED_BEATS = 6;
const MAX_FRAME_BYTES = 512 * 1024 * 1024;

/** An operation of `agent.sh`, and its arguments. */
export type Request = readonly [operation: string, ...args: string[]];

/** Hears the frames of one job. `lost` is the last. */
export type Listener = (kind: string, bytes: Buffer) => void;

/** One connection to a shell that runs `agent.sh`. It keeps this process alive only while something is awaited. */
export class Channel {
  /** When the far side last sent anything. */
  heardAt = 0;
  readonly #carrier: ChildProcessWithoutNullStreams;
  readonly #listeners = new Map<number, Listener>();
  readonly #heartbeat: NodeJS.Timeout;
  readonly #kill = (): void => void this.#carrier.kill();
  #lastId = 0;
  #missedBeats = 0;
  #hasSpoken = false;
  #complaint = '';
  #loss: ConnectionLost | undefined;

  /** With `mayPrompt`, the carrier keeps the terminal and all the time it needs, to ask for a password. */
  constructor(argv: readonly string[], env: Environment, mayPrompt: boolean) {
    // Ctrl+C goes to all that share the terminal, and must interrupt the turn but not the connection.
    const [program = '', ...args] =
      mayPrompt && process.platform !== 'win32' ? ['/bin/sh', '-c', 'trap "" INT; exec "$@"', 'sh', ...argv] : argv;
    const carrier = spawn(program, args, {
      env,
      detached: !mayPrompt && process.platform !== 'win32',
      windowsHide: true,
    });
    const mark = newMark();
    const frames = this.#framesOf(mark);
    this.#carrier = carrier;
    carrier.stdout.on('data', (chunk: Buffer) => {
      [this.#missedBeats, this.heardAt] = [0, performance.now()];
      frames.push(chunk);
    });
    carrier.stderr.on('data', (chunk: Buffer) => {
      this.#complaint = (this.#complaint + chunk.toString()).slice(-2000);
    });
    carrier.stdin.on('error', () => {});
    const missing = `${argv[0]} is not installed here`;
    carrier.on('error', (error) => this.close(codeOf(error) === 'ENOENT' ? missing : messageOf(error)));
    carrier.on('exit', () => {
      const isMissing = (): boolean => program !== argv[0] && /^sh: .*\bssh: not found/.test(this.#complaint);
      const end = (): void => this.close(isMissing() ? missing : undefined);
      // What it started, such as a shared master connection, may hold its streams open.
      const timer = setTimeout(end, 100);
      carrier.on('close', () => {
        clearTimeout(timer);
        end();
      });
    });
    this.#heartbeat = setInterval(() => {
      if (mayPrompt && !this.#hasSpoken) return;
      this.#missedBeats += 1;
      if (this.#missedBeats > MAX_MISSED_BEATS) this.close('it has stopped answering');
    }, HEARTBEAT_MS).unref();
    process.on('exit', this.#kill);
    carrier.stdin.write(`harness_mark=${shellQuoted(mark)}\n{\n${agent.replace(/^\s*#.*\n/gm, '')}}\n`);
  }

  get isOpen(): boolean {
    return !this.#loss;
  }

  /** Resolves to the parts of the answer. */
  ask(request: Request, subject = request[1] ?? ''): Promise<Buffer[]> {
    if (this.#loss) return Promise.reject(this.#loss);
    const words = request.map(shellQuoted).join(' ');
    const answer: Deferred<Buffer[]> = deferred();
    const parts: Buffer[] = [];
    const id = this.listen((kind, bytes) => {
      parts.push(bytes);
      if (kind === 'part') return;
      this.forget(id);
      if (kind === 'ok') answer.resolve(parts);
      else answer.reject(kind === 'lost' ? this.#loss : faultFrom(bytes.toString(), subject));
    });
    this.#carrier.stdin.write(`{ ask ${id} ${words}; }\n`);
    return answer.promise;
  }

  /** Gives the number under which its frames must be sent. */
  listen(listener: Listener): number {
    this.#lastId += 1;
    this.#listeners.set(this.#lastId, listener);
    this.#holdProcess();
    return this.#lastId;
  }

  forget(id: number): void {
    this.#listeners.delete(id);
    this.#holdProcess();
  }

  /** The far side then stops all that it started. */
  close(reason = oneLine(this.#complaint.trim().split('\n').slice(-2).join(' ')) || 'the connection was closed'): void {
    if (this.#loss) return;
    this.#loss = new ConnectionLost(reason.replace(/\.$/, ''));
    clearInterval(this.#heartbeat);
    process.off('exit', this.#kill);
    for (const stream of this.#streams()) stream.destroy();
    this.#kill();
    for (const listener of [...this.#listeners.values()]) listener('lost', Buffer.alloc(0));
    this.#listeners.clear();
    this.#holdProcess();
  }

  #framesOf(mark: string): MarkedStream {
    let [pieces, size]: [Buffer[], number] = [[], 0];
    const onData = (bytes: Buffer): void => {
      pieces.push(bytes);
      size += bytes.length;
      if (size > MAX_FRAME_BYTES) this.close('an answer was too large');
    };
    return new MarkedStream(mark, onData, (line) => {
      const [id, kind = ''] = line.split(' ');
      const bytes = Buffer.concat(pieces);
      [pieces, size] = [[], 0];
      // What a login printed is not why the connection may later end.
      if (!this.#hasSpoken) [this.#hasSpoken, this.#complaint] = [true, ''];
      this.#listeners.get(Number(id))?.(kind, bytes);
    });
  }

  #streams(): Socket[] {
    return [this.#carrier.stdin, this.#carrier.stdout, this.#carrier.stderr] as Socket[];
  }

  #holdProcess(): void {
    const handles = [this.#carrier, ...this.#streams().filter((stream) => !stream.destroyed)];
    for (const handle of handles) handle[this.#listeners.size > 0 ? 'ref' : 'unref']();
  }
}
