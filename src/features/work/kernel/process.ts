import { randomUUID } from 'node:crypto';
import type { ChildProcess, Context, Restrictions } from '../../../plugin/index.ts';
import { spawnModelCode } from '../../../plugin/shell.ts';
import { type Deferred, deferred, type JsonObject } from '../../../util/index.ts';
import { FrameReader } from './frames.ts';
import channel from './harness_channel.py';
import kernel from './harness_kernel.py';
import plain from './harness_plain.py';
import rlm from './harness_rlm.py';
import state from './harness_state.py';

/** Each after those that it imports. */
const MODULES = Object.entries({ channel, plain, state, rlm, kernel });

/** The kernel's code comes on standard input, so no file holds it. Nothing is imported from the project meanwhile. */
const BOOT = `import sys
sys.path[:] = filter(None, sys.path)
if sys.version_info < (3, 8): sys.exit("The kernel needs Python 3.8 or later.")
import json
modules, options = json.loads(sys.stdin.buffer.readline())
for name, source in modules:
    name = "harness_" + name
    module = sys.modules[name] = type(sys)(name)
    exec(compile(source, "<%s>" % name, "exec"), module.__dict__)
module.main(options)`;

export interface Listeners {
  onOutput(bytes: Uint8Array): void;
  /** Gives the reply to a message that the code is waiting on. */
  onRequest(message: JsonObject): Promise<JsonObject>;
}

/** One run of python3, and the messages to and from it. */
export class KernelProcess {
  readonly #expected = new Map<unknown, Deferred<JsonObject | undefined>>();
  child!: ChildProcess;
  #hasEnded = false;

  static async start(
    options: JsonObject,
    restrictions: Restrictions | undefined,
    { onOutput, onRequest }: Listeners,
    context: Context,
  ): Promise<{ process: KernelProcess; ready: Promise<JsonObject | undefined> }> {
    const process = new KernelProcess();
    const mark = randomUUID();
    const frames = new FrameReader(mark, onOutput, (message) => {
      if (message.id === undefined) process.#expected.get(message.type)?.resolve(message);
      else void onRequest(message).then((reply) => process.send({ type: 'reply', id: message.id, ...reply }));
    });
    process.child = await spawnModelCode(
      {
        argv: ['python3', '-u', '-c', BOOT],
        cwd: context.cwd,
        env: { MPLBACKEND: 'Agg' },
        keepsInput: true,
        onOutput: (chunk, stream) => (stream === 'stdout' ? frames.add(chunk) : onOutput(chunk)),
      },
      restrictions,
      context,
    );
    void process.child.exited.then(() => process.stop());
    const ready = process.next('ready');
    process.child.write(`${JSON.stringify([MODULES, { ...options, mark }])}\n`);
    return { process, ready };
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** The next message of a type, or `undefined` if the process ends first. */
  next(type: 'ready' | 'done' | 'saved'): Promise<JsonObject | undefined> {
    const message = deferred<JsonObject | undefined>();
    if (this.#hasEnded) message.resolve(undefined);
    this.#expected.set(type, message);
    return message.promise;
  }

  send(message: JsonObject): void {
    if (!this.#hasEnded) this.child.write(`${JSON.stringify(message)}\n`);
  }

  /** Ends it and all that it started. */
  async stop(): Promise<void> {
    this.#hasEnded = true;
    for (const { resolve } of this.#expected.values()) resolve(undefined);
    this.child.endInput();
    await this.child.stop();
  }
}
