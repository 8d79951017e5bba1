import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { attempt } from '../util/index.ts';

/** Making pipes takes a process, so several are made at once. */
const BATCH = 32;

export interface Pipe {
  reader: Socket;
  /** The descriptor for the child. Close it once the child has it. */
  writer: number;
}

/** Real pipes for a child's output. Node's own are sockets, on which Linux refuses `> /dev/stderr` and `> /dev/stdout`. */
export class Pipes {
  readonly #env: NodeJS.ProcessEnv;
  readonly #spare: [reader: number, writer: number][] = [];
  #canMake = process.platform === 'linux';

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
  }

  /** `undefined` where none is needed or none can be made. */
  take(): Pipe | undefined {
    if (this.#spare.length === 0 && this.#canMake) {
      try {
        this.#make();
      } catch {
        this.#canMake = false;
      }
    }
    const ends = this.#spare.pop();
    return ends && { reader: new Socket({ fd: ends[0], writable: false }), writer: ends[1] };
  }

  close(): void {
    for (const end of this.#spare.splice(0).flat()) fs.closeSync(end);
  }

  #make(): void {
    // Making and closing a pipe on a disk writes to its journal.
    const inMemory = attempt(() => fs.mkdtempSync('/dev/shm/harness-pipes-'));
    const folder = inMemory ?? fs.mkdtempSync(join(this.#env.TMPDIR || tmpdir(), 'harness-pipes-'));
    try {
      const paths = Array.from({ length: BATCH }, (_, at) => join(folder, String(at)));
      spawnSync('mkfifo', paths, { env: { PATH: '/usr/bin:/bin' }, stdio: 'ignore', timeout: 5000 });
      const { O_RDONLY, O_NONBLOCK, O_WRONLY } = fs.constants;
      for (const path of paths)
        this.#spare.push([fs.openSync(path, O_RDONLY | O_NONBLOCK), fs.openSync(path, O_WRONLY)]);
    } finally {
      fs.rmSync(folder, { recursive: true, force: true });
    }
  }
}
