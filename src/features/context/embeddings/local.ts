import type { ChildProcess, Context } from '../../../plugin/index.ts';
import { ensureInstalled } from '../../../plugin/shell.ts';
import {
  type Deferred,
  deferred,
  isObject,
  oneAtATime,
  oneLine,
  tailOf,
  tryParseJson,
  unlessAborted,
  within,
} from '../../../util/index.ts';
import { conventionsOf } from './conventions.ts';
import { downloadModel, filesOnDisk, transformersPackages } from './model-files.ts';
import script from './worker.js' with { type: 'text' };

const LIMIT_MS = 5 * 60_000;
/** The worker is stopped after this long unused, which frees its memory. */
const IDLE_MS = 5 * 60_000;

interface Worker {
  child: ChildProcess;
  answer: Deferred<{ vectors?: unknown; error?: unknown }>;
}

/** An ONNX model in a process of its own, where it can't hold up the keyboard, an interrupt or the exit. */
export class LocalModel {
  readonly #model: string;
  readonly #context: Context;
  readonly #inTurn = oneAtATime();
  #worker: Worker | undefined;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(model: string, context: Context) {
    this.#model = model;
    this.#context = context;
  }

  /** Calls take turns. */
  embed(texts: string[], signal: AbortSignal): Promise<Float32Array[]> {
    const turn = this.#inTurn(() => this.#ask(texts, signal));
    return unlessAborted(turn, signal);
  }

  async #ask(texts: string[], signal: AbortSignal): Promise<Float32Array[]> {
    signal.throwIfAborted();
    clearTimeout(this.#idleTimer);
    const worker = this.#worker ?? (await this.#start(signal));
    this.#worker = worker;
    try {
      worker.answer = deferred();
      worker.child.write(`${JSON.stringify(texts)}\n`);
      const { vectors, error = 'it timed out' } =
        (await within(LIMIT_MS, unlessAborted(worker.answer.promise, signal))) ?? {};
      if (!Array.isArray(vectors))
        throw new Error(`${this.#model} could not be run: ${oneLine(String(error), 300).replace(/\.$/, '')}.`);
      this.#idleTimer = setTimeout(() => this.#stop(), IDLE_MS).unref();
      return vectors.map((vector: number[]) => Float32Array.from(vector));
    } catch (error) {
      // Its late answer would be taken for the next one.
      this.#stop();
      throw error;
    }
  }

  async #start(signal: AbortSignal): Promise<Worker> {
    const { setup, local, ui } = this.#context;
    const packages = transformersPackages();
    // The model first: a wrong name is then found before the far larger library is fetched.
    const files =
      (await filesOnDisk(this.#model, setup, local)) ?? (await downloadModel(this.#model, this.#context, signal));
    const cwd = await ensureInstalled(packages, { ...setup, ui, signal });
    const job = JSON.stringify({ ...files, pooling: conventionsOf(this.#model).pooling });
    let [unread, complaints] = ['', ''];
    const child = await local.spawn({
      argv: [process.execPath, '--input-type=module', '--eval', script, job],
      cwd,
      keepsInput: true,
      onOutput(chunk, stream) {
        const text = Buffer.from(chunk).toString();
        if (stream === 'stderr') complaints = tailOf(complaints + text, 4000);
        else unread += text;
        const lines = unread.split('\n');
        unread = lines.pop() ?? '';
        for (const answer of lines.map(tryParseJson).filter(isObject)) worker.answer.resolve(answer);
      },
    });
    const worker: Worker = { child, answer: deferred() };
    void child.exited.then(({ code, signal: cause }) => {
      if (this.#worker === worker) this.#worker = undefined;
      worker.answer.resolve({ error: /^\w*Error.*/m.exec(complaints)?.[0] ?? `it ended with ${cause ?? code}` });
    });
    return worker;
  }

  #stop(): void {
    void this.#worker?.child.stop();
    this.#worker = undefined;
  }
}
