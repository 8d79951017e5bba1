import type { ChildProcess, TerminalSize } from '../../core/host.ts';
import { type Deferred, deferred, sleep } from '../../util/index.ts';
import type { ShellCall } from './invocation.ts';
import { Screen } from './screen.ts';
import type { Takeover } from './takeover.ts';
import { TypedLine } from './typed-line.ts';

export const TERMINAL_SIZE: TerminalSize = { columns: 120, rows: 40 };

const POLL_MS = 25;
/** How long a screen must stay as it is: one that shows a prompt, and one that does not. */
const [QUIET_AT_PROMPT_MS, QUIET_MS] = [250, 1500];
const PASSWORD = /\b(?:pass(?:word|phrase|code)|PIN|token|verification code)\b.*: ?$/i;

/** A job's terminal: its screen, and the keys of the model and of the user. */
export class JobTerminal {
  readonly screen = new Screen(TERMINAL_SIZE, (keys) => this.#child?.write(keys));
  readonly line: TypedLine;
  /** Is called once for each prompt that seems to want a password. */
  onPassword: (() => void) | undefined;
  #child: ChildProcess | undefined;
  #changedAt = Date.now();
  /** Nothing has been printed since the model last pressed Enter, so the prompt on the screen is an old one. */
  #awaitsAnswer = false;
  #onChange: (() => void) | undefined;
  /** The user has the terminal. */
  #isHeld = false;
  #passwordTimer: NodeJS.Timeout | undefined;

  constructor({ command, cwd }: ShellCall) {
    this.line = new TypedLine(command, cwd);
  }

  get wantsPassword(): boolean {
    return !this.screen.isFullScreen && PASSWORD.test(this.screen.prompt);
  }

  get isQuiet(): boolean {
    const isAtPrompt = !this.#awaitsAnswer && (this.screen.isFullScreen || this.screen.prompt !== '');
    return Date.now() - this.#changedAt >= (isAtPrompt ? QUIET_AT_PROMPT_MS : QUIET_MS);
  }

  connect(child: ChildProcess): void {
    [this.#child, this.#changedAt] = [child, Date.now()];
  }

  add(chunk: Uint8Array): void {
    this.screen.add(chunk);
    [this.#changedAt, this.#awaitsAnswer] = [Date.now(), false];
    this.#onChange?.();
    clearTimeout(this.#passwordTimer);
    if (this.wantsPassword)
      this.#passwordTimer = setTimeout(() => this.#isHeld || this.onPassword?.(), QUIET_AT_PROMPT_MS).unref();
  }

  /** The model's keys. A newline is Enter, and arrows are sent as the program wants them. */
  type(text: string): void {
    if (this.#isHeld) throw new Error('Not typed: the user has this terminal just now. Wait with TaskOutput.');
    const keys = text.replace(/\r?\n/g, '\r');
    this.line.add(text);
    // From here on, a full screen is the model's own work again.
    this.screen.userKeys.isOnFullScreen = false;
    [this.#changedAt, this.#awaitsAnswer] = [Date.now(), keys.endsWith('\r')];
    this.#child?.write(this.screen.hasApplicationCursor ? keys.replace(/\x1b\[([A-DFH])/g, '\x1bO$1') : keys);
  }

  /** Waits until the program has ended or seems to wait for input, for at most `limitMs`. */
  async settle(limitMs: number, signal: AbortSignal): Promise<void> {
    const deadline = Date.now() + limitMs;
    for (let idlePolls = 0; Date.now() < deadline && !signal.aborted && (await this.#child?.isAlive()); ) {
      // A program that is computing is silent too. The second look lets output that is on its way arrive.
      const isIdle = this.isQuiet && !this.#child?.terminal?.processes()?.some(({ isBusy }) => isBusy);
      idlePolls = isIdle ? idlePolls + 1 : 0;
      if (idlePolls > 1) return;
      await sleep(POLL_MS);
    }
  }

  /** Resolves when the user has left the terminal, or the job has ended. */
  async handOver(title: string, takeover: Takeover): Promise<void> {
    const child = this.#child;
    if (!child) return;
    this.#isHeld = true;
    // If the job ends in the middle of a password, the rest of that must not land in the user's next message.
    let password: Deferred<void> | undefined;
    let isOver = false;
    try {
      await takeover.show({
        title,
        ended: child.exited.then(() => {
          isOver = true;
          return password?.promise;
        }),
        isOver: () => isOver,
        frame: () => this.screen.frame(),
        onChange: (listener) => {
          this.#onChange = listener;
        },
        resize: (size) => {
          if (child.terminal) this.screen.resize(size);
          child.terminal?.resize(size);
        },
        type: (keys) => {
          if (this.wantsPassword) password ??= deferred();
          if (/[\r\n\x03\x04]/.test(keys)) {
            password?.resolve();
            password = undefined;
          }
          this.screen.userKeys.add(keys);
          child.write(keys);
        },
      });
    } finally {
      [this.#isHeld, this.#onChange] = [false, undefined];
    }
  }
}
