import type { Context, Restrictions, RunOptions, ToolOutput } from '../../../plugin/index.ts';
import { Capture, type Confinement, describeExit, sandboxRemarks, withRemarks } from '../../../plugin/shell.ts';
import { type JsonObject, messageOf, onAbort, oneLine, unlessAborted, within } from '../../../util/index.ts';
import { KernelProcess } from './process.ts';
import { pythonFault } from './python.ts';
import * as saves from './saves.ts';
import { KERNEL } from './services.ts';
import { Subagents } from './subagents.ts';
import { PausableTimeout } from './timeout.ts';

/** The time limit for loading the saved variables, and for saving them. */
const LOAD_OR_SAVE_MS = 60_000;
const CLOSING_MS = 3000;
/** Interrupted code is interrupted again after this long, and ended after twice as long. */
const INTERRUPT_RETRY_MS = 1000;
const NEXT_CALL = 'The next call starts a new one, with what was saved before this call.';

/** A session's Python: starts, restarts and interrupts the process, and turns what it does into results. */
export class Kernel {
  readonly subagents: Subagents;
  readonly #context: Context;
  /** What is printed between calls comes with the next. */
  readonly #output = new Capture();
  #isBusy = false;
  #running: { process: KernelProcess; confinement: Confinement | null } | undefined;
  /** Set while code runs that has not been interrupted. */
  #timeout: PausableTimeout | undefined;
  #saving: Promise<void> = Promise.resolve();

  constructor(context: Context) {
    this.#context = context;
    this.subagents = new Subagents(context);
    context.provide(KERNEL, this);
  }

  async run(code: string, timeoutMs: number, { signal, onOutput, restrictions }: RunOptions): Promise<ToolOutput> {
    if (this.#isBusy) throw new Error('Not run: the kernel is busy with another call.');
    this.#isBusy = true;
    const stopShowing = this.#output.showLive(onOutput);
    try {
      const { process, restartRemarks } = await this.#ready(restrictions, signal);
      // Blocked connections are noted on the confinement that the kernel was started with, not on this call's.
      const confinement = this.#running?.confinement;
      const saved = process.next('saved');
      const { isOk, remarks } = await this.#execute(process, code, timeoutMs, signal);
      this.#saving = this.#keep(process, saved, confinement ?? null);
      await unlessAborted(this.#saving, signal).catch(() => {});

      const text = await this.#output.take(!process.hasEnded);
      const run = confinement && { command: code, output: text, hasFailed: !isOk, confinement };
      if (run) remarks.push(...(await sandboxRemarks(run, this.#context)));
      return { content: withRemarks(text, [...restartRemarks, ...remarks]), isError: !isOk };
    } finally {
      stopShowing();
      this.#isBusy = false;
    }
  }

  /** What has been saved stays, for the next start. */
  async stop(): Promise<void> {
    await within(CLOSING_MS, this.#saving);
    await this.#running?.process.stop();
    this.#running = undefined;
  }

  async close(): Promise<void> {
    await this.stop();
    // A batch can have thousands of children.
    if (this.#context.depth > 0) await saves.removeFile(saves.lastSave(this.#context), this.#context);
  }

  /** A process with the confinement that the gate has chosen for this call. */
  async #ready(
    restrictions: Restrictions | undefined,
    signal: AbortSignal,
  ): Promise<{ process: KernelProcess; restartRemarks: string[] }> {
    await unlessAborted(this.#saving, signal);
    const confinement = restrictions?.confinement ?? null;
    const running = this.#running;
    if (running && !running.process.hasEnded && saves.isSame(running.confinement, confinement))
      return { process: running.process, restartRemarks: [] };
    await this.stop();

    const context = this.#context;
    const save = saves.lastSave(context);
    const mayRunCode = saves.mayRunCode(save?.confinement ?? null, confinement);
    const restore = save?.file && { path: saves.pathOf(save.file, context), hash: save.file.hash, mayRunCode };
    const options = { statePrefix: saves.statePrefix(context, context.sessionId), isConfined: !!confinement };
    let started = await this.#start({ ...options, restore }, restrictions, signal);
    // Loading a variable may be what ends it.
    if (!started && restore) started = await this.#start(options, restrictions, signal);
    if (!started) {
      const complaint = oneLine(await this.#output.take(), 1000) || 'It said nothing.';
      throw new Error((await pythonFault(context)) ?? `Not run: python3 did not start. ${complaint}`);
    }
    const { process, restored } = started;
    this.#running = { process, confinement };
    return { process, restartRemarks: save?.names.length ? [saves.describeRestore(save, restored, !mayRunCode)] : [] };
  }

  async #start(
    options: JsonObject,
    restrictions: Restrictions | undefined,
    signal: AbortSignal,
  ): Promise<{ process: KernelProcess; restored: string[] } | undefined> {
    const onOutput = (bytes: Uint8Array): void => this.#output.add(bytes);
    const onRequest = (message: JsonObject): Promise<JsonObject> =>
      this.#answer(message).catch((error: unknown) => ({ error: messageOf(error) }));
    const { process, ready } = await KernelProcess.start(
      options,
      restrictions,
      { onOutput, onRequest },
      this.#context,
    ).catch(async (error: unknown) => {
      throw new Error((await pythonFault(this.#context)) ?? messageOf(error));
    });
    const message = await unlessAborted(within(LOAD_OR_SAVE_MS, ready), signal).catch(() => undefined);
    if (message && !signal.aborted) return { process, restored: saves.namesIn(message.restored) };
    await process.stop();
    signal.throwIfAborted();
    return undefined;
  }

  async #execute(
    process: KernelProcess,
    code: string,
    timeoutMs: number,
    signal: AbortSignal,
  ): Promise<{ isOk: boolean; remarks: string[] }> {
    const timers: ReturnType<typeof setTimeout>[] = [];
    let stoppedWith: string | undefined;
    const interrupt = (remark: string): void => {
      if (stoppedWith) return;
      stoppedWith = remark;
      this.#timeout = undefined;
      this.subagents.dropQueued();
      const send = (): void => process.send({ type: 'interrupt' });
      send();
      timers.push(
        setTimeout(send, INTERRUPT_RETRY_MS),
        setTimeout(() => process.stop(), 2 * INTERRUPT_RETRY_MS),
      );
    };
    const timeout = new PausableTimeout(timeoutMs, () => interrupt(`Stopped after ${timeoutMs / 1000}s.`));
    this.#timeout = timeout;
    const finished = process.next('done');
    process.send({ type: 'run', code });
    const stopWatching = onAbort(signal, () => interrupt('Interrupted by the user before it finished.'));
    const done = await finished;
    stopWatching();
    timeout.pause();
    this.#timeout = undefined;
    for (const timer of timers) clearTimeout(timer);

    if (done && !stoppedWith) return { isOk: done.isOk === true, remarks: [] };
    const remark = done
      ? `${stoppedWith} The variables are kept.`
      : stoppedWith
        ? `${stoppedWith} The code did not yield, so the kernel was ended. ${NEXT_CALL}`
        : `The kernel died (${describeExit(await process.child.exited).replace(/\.$/, '')}). ${NEXT_CALL}`;
    return { isOk: false, remarks: [remark] };
  }

  /** Waits for the kernel to save its variables, and logs that. Never rejects. */
  async #keep(
    process: KernelProcess,
    saved: Promise<JsonObject | undefined>,
    confinement: Confinement | null,
  ): Promise<void> {
    const hadEnded = process.hasEnded;
    try {
      const message = await within(LOAD_OR_SAVE_MS, saved);
      if (message) return await saves.noteSave(message, confinement, this.#context);
      await process.stop();
      if (!hadEnded) this.#output.add(Buffer.from(`\n[The kernel ended while saving its variables. ${NEXT_CALL}]\n`));
    } catch (error) {
      this.#context.ui.warn(`The Python variables were not saved: ${messageOf(error)}`);
    }
  }

  async #answer(message: JsonObject): Promise<JsonObject> {
    const timeout = this.#timeout;
    // A thread can outlive the call that was approved.
    if (!timeout) throw new Error('Subagents can be reached only while a call is running.');
    if (message.type === 'rlm') return { handle: this.subagents.start(message) };
    const answers = this.subagents.wait(message, () => this.#timeout === timeout);
    return this.subagents.isBusy ? timeout.pausedFor(answers) : answers;
  }
}

const create = (context: Context): Kernel => new Kernel(context);

export const kernelOf = (context: Context): Kernel => context.once(create);
