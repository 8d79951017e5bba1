import { ProcessTerminal } from '@earendil-works/pi-tui/dist/terminal.js';
import { setCapabilities } from '@earendil-works/pi-tui/dist/terminal-image.js';
import type { TuiBase } from '@earendil-works/pi-tui/dist/tui.js';
import type { TuiAltScreen } from '@earendil-works/pi-tui/dist/tui-alt-screen.js';
import { MAX_MESSAGE_CHARS } from '../../../service/client.ts';
import { sleep } from '../../../util/index.ts';
import { OVERSIZED_PASTE, safeInput } from '../input/keys.ts';
import { plain } from '../look/layout.ts';
import type { Look } from '../look/look.ts';
import { InlineScreen } from './inline.ts';
import type { Page } from './page.ts';
import { ignoreKeyboardSignals } from './signals.ts';

/** Only a terminal that answers nothing at all is waited for this long. */
const COLOUR_QUERY_MS = 1000;
const LATE_SIGNAL_MS = 50;
const PUSH_TITLE = '\x1b[22;0t';
const POP_TITLE = '\x1b[23;0t';
/** Ctrl+Shift+F, which is the only way to pi-tui's search. */
const SEARCH_KEY = '\x1b[102;6u';

/** What pi-tui's terminal keeps private: the paste that it is gathering. */
interface Internals {
  stdinBuffer: { pasteMode: boolean; pasteBuffer: string; process(data: string): void };
}

/** Enough of a paste for the end marker to be found, if that came in two reads. */
const PASTE_TAIL = 16;

/** Cleans all input, whichever box it is for, and lets the program press a key itself. */
class Console extends ProcessTerminal {
  press: (data: string) => void = () => {};

  override start(onInput: (data: string) => void, onResize: () => void): void {
    this.press = onInput;
    let isOversized = false;
    super.start((data) => {
      const safe = isOversized ? OVERSIZED_PASTE : safeInput(data);
      isOversized = false;
      if (safe) onInput(safe);
    }, onResize);

    // A paste that no message could hold is let go of as it comes.
    const { stdinBuffer: input } = this as unknown as Internals;
    const take = input.process.bind(input);
    input.process = (data) => {
      take(data);
      isOversized ||= input.pasteMode && input.pasteBuffer.length > MAX_MESSAGE_CHARS;
      if (isOversized) input.pasteBuffer = ' '.repeat(PASTE_TAIL);
    };
  }
}

/** Owns the terminal: which screen is up, and giving the terminal back as it was found. */
export class Display {
  readonly terminal = new Console();
  readonly inline: InlineScreen;
  readonly #page: Page;
  readonly #look: Look;
  #fullscreen: TuiAltScreen | undefined;
  #screen: TuiBase;
  #state: 'unstarted' | 'shown' | 'lent' | 'closed' = 'unstarted';
  #title = '';
  /** What is printed can't be recoloured, so it stays in the live area until the terminal has told its background. */
  #awaitsBackground = false;
  /** For a crash. */
  readonly #restore = (): void => this.close();

  constructor(page: Page, look: Look) {
    // No images or links are drawn, and finding out whether they could be would start a process.
    setCapabilities({ images: null, trueColor: false, hyperlinks: false });
    this.#page = page;
    this.#look = look;
    this.inline = this.#wired(
      new InlineScreen(this.terminal, {
        takeFinished: (width) => {
          if (this.#state === 'closed') return page.transcript.takeAll(width, look);
          return this.#awaitsBackground ? [] : page.transcript.takeFinished(width, look);
        },
        live(width, height) {
          const dock = page.dock.render(width, height);
          return [...page.transcript.live(width, height - dock.length, look), ...dock];
        },
      }),
    );
    this.#screen = this.inline;
  }

  get isFullscreen(): boolean {
    return this.#screen !== this.inline;
  }

  open(): void {
    if (this.#state !== 'unstarted') return;
    process.on('exit', this.#restore);
    this.#awaitsBackground = this.#look.preferences.theme === 'auto';
    this.#take();
    this.#screen.renderNow();
    this.#followBackground();
  }

  close(): void {
    process.off('exit', this.#restore);
    const wasShown = this.#state === 'shown';
    this.#state = 'closed';
    if (!wasShown) return;
    this.#release();
    // Starting the inline screen would send queries, whose answers would be typed into the shell.
    if (this.isFullscreen) this.inline.leave();
  }

  refresh(): void {
    if (this.#state === 'shown') this.#screen.requestRender();
  }

  async setFullscreen(isWanted: boolean): Promise<void> {
    if (isWanted && !this.#fullscreen) {
      const { createFullscreen } = await import('./fullscreen.ts');
      this.#fullscreen ??= this.#wired(createFullscreen(this.terminal, this.#page, this.#look));
    }
    this.#switchTo((isWanted && this.#fullscreen) || this.inline);
  }

  async search(query = ''): Promise<void> {
    await this.setFullscreen(true);
    this.#screen.renderNow();
    for (const key of [SEARCH_KEY, ...plain(query)]) this.terminal.press(key);
  }

  /** Starts afresh at the top. The scrollback keeps all that was there. */
  turnPage(): void {
    this.#awaitsBackground = false;
    if (this.#state === 'shown' && !this.isFullscreen) this.inline.turnPage();
  }

  /** Gives the terminal to another program for as long as `work` takes. With `isRaw`, its keys send no signals. */
  async lend<T>(work: () => Promise<T>, { isRaw = false } = {}): Promise<T> {
    if (this.#state !== 'shown') throw new Error('Another program has the terminal.');
    const heedSignals = ignoreKeyboardSignals();
    this.#release();
    this.#state = 'lent';
    try {
      return await work();
    } finally {
      // The Ctrl+C that ended the program can reach this process after the news of its end.
      if (!isRaw) await sleep(LATE_SIGNAL_MS);
      if (this.#state === 'lent') this.#take();
      heedSignals();
    }
  }

  suspend(): void {
    if (process.platform === 'win32' || this.#state !== 'shown') return;
    // The signal stops this process before `kill` returns, and is dropped where no shell could wake it.
    void this.lend(async () => void process.kill(0, 'SIGTSTP'));
  }

  setTitle(title: string): void {
    if (title === this.#title) return;
    this.#title = title;
    if (this.#state === 'shown') this.terminal.setTitle(plain(title, 80));
  }

  /** Calls back a user who has gone elsewhere. */
  notify(text: string): void {
    const signal = { bell: '\x07', desktop: `\x1b]9;harness: ${plain(text, 80)}\x07`, off: '' }[
      this.#look.preferences.notify
    ];
    if (this.#state === 'shown') this.terminal.write(signal);
  }

  #take(): void {
    this.#state = 'shown';
    this.terminal.write(PUSH_TITLE);
    if (this.#title) this.terminal.setTitle(plain(this.#title, 80));
    this.#start();
  }

  #start(): void {
    this.#screen.start();
    // A screen that was stopped with a frame pending ignores ordinary requests.
    this.#screen.requestRender(true);
  }

  #release(): void {
    this.#screen.stop({ preserveScreen: true });
    this.terminal.write(POP_TITLE);
  }

  #switchTo(screen: TuiBase): void {
    if (screen === this.#screen) return;
    if (this.#state === 'shown') this.#screen.stop({ preserveScreen: true });
    this.#screen = screen;
    if (this.#state === 'shown') this.#start();
  }

  #wired<Screen extends TuiBase>(screen: Screen): Screen {
    screen.setFocus({ render: () => [], invalidate() {}, handleInput: (data) => this.#page.onKey(data) });
    screen.setSuspendSignalHandler(() => this.suspend());
    return screen;
  }

  /** The first screen does not wait for the answer. */
  #followBackground(): void {
    const onLateReply = ({ background }: { background?: { r: number; g: number; b: number } }): void => {
      if (background) {
        const { r, g, b } = background;
        this.#look.setBackground(0.299 * r + 0.587 * g + 0.114 * b > 128 ? 'light' : 'dark');
      }
      this.#awaitsBackground = false;
      this.refresh();
    };
    void this.#screen.queryTerminalColors({ timeoutMs: COLOUR_QUERY_MS, onLateReply }).then(onLateReply);
  }
}
