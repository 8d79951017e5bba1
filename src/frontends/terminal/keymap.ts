import { MODE_VARIANT, type PermissionMode } from '../../service/client.ts';
import { messageOf } from '../../util/index.ts';
import { isKey, OVERSIZED_PASTE, typedBy } from './input/keys.ts';
import { plain } from './look/layout.ts';
import type { AppParts } from './parts.ts';

const CONFIRM_QUIT_MS = 2000;
const DOUBLE_ESCAPE_MS = 600;
const MODE_CYCLE: PermissionMode[] = ['default', 'acceptEdits', 'plan'];

export const KEY_HELP = [
  ['enter', 'send, or steer the turn'],
  ['alt+enter', 'send when the turn is over'],
  ['shift+enter, ctrl+j', 'new line'],
  ['esc', 'stop'],
  ['ctrl+b', 'send the running command to the background'],
  ['esc esc', 'go back to an earlier point'],
  ['up', 'edit what is queued, or recall history'],
  ['shift+tab', 'change the mode'],
  ['ctrl+o', 'expand what is folded'],
  ['ctrl+shift+f', 'search the transcript'],
  ['ctrl+r', 'search history'],
  ['ctrl+g', 'edit in $EDITOR'],
  ['ctrl+v', 'paste an image'],
  ['ctrl+c', 'clear, then stop, then twice to quit'],
  ['ctrl+d', 'quit'],
];

/** Gives each key to the first that wants it: the screen, a dialog, the list of completions, the app, the draft. */
export class Keymap {
  isHelpShown = false;
  readonly #app: AppParts;
  #quitTimer: NodeJS.Timeout | undefined;
  /** A bypass is in the cycle only for someone who has already chosen it. */
  #mayBypass = false;
  #half = '';
  #escapedAt = 0;
  /** Keys that came between one question and the next. */
  readonly #waiting: string[] = [];

  constructor(app: AppParts) {
    this.#app = app;
  }

  get isAboutToQuit(): boolean {
    return this.#quitTimer !== undefined;
  }

  handleInput(data: string): void {
    // An emoji arrives in two halves.
    const key = this.#half + data;
    this.#half = /^[\ud800-\udbff]$/.test(key) ? key : '';
    if (this.#half) return;
    // Two quick presses of Esc arrive as one.
    if (key === '\x1b\x1b') for (const one of key) this.handleInput(one);
    else if (this.#waiting.length === 0 && !this.#app.dialogs.isSettling) this.#dispatch(key);
    else if (this.#waiting.push(key) === 1) setImmediate(() => this.#catchUp());
  }

  #catchUp(): void {
    for (const key of this.#waiting.splice(0)) this.handleInput(key);
    this.#app.refresh();
  }

  #dispatch(data: string): void {
    const { dialogs, composer, draft, display, conversation, outbox } = this.#app;
    const [wasHelpShown, wasAboutToQuit] = [this.isHelpShown, this.isAboutToQuit];
    this.isHelpShown = false;
    this.#cancelQuit();

    if (isKey(data, 'ctrl+z')) display.suspend();
    else if (!conversation && isKey(data, 'ctrl+c', 'ctrl+d')) this.#app.quit();
    else if (data === OVERSIZED_PASTE) composer.leaveOutPaste();
    else if (isKey(data, 'ctrl+b') && conversation?.session.canSendToBackground)
      conversation.session.sendToBackground();
    else if (dialogs.handleInput(data)) return;
    else if (isKey(data, 'ctrl+c')) this.#backOut(wasAboutToQuit);
    else if (isKey(data, 'ctrl+d') && draft.text === '') this.#app.quit();
    else if (!conversation || composer.completion.handleInput(data)) return;
    else if (isKey(data, 'escape')) this.#escape(data, wasHelpShown);
    else if (composer.vim?.handleInput(data)) return;
    else if (typedBy(data) === '?' && draft.text === '' && !wasHelpShown) this.isHelpShown = true;
    else if (isKey(data, 'up') && draft.text === '' && outbox.takeBackLast()) return;
    else if (isKey(data, 'enter') && draft.text === '') conversation.session.retryNow();
    else {
      const action = this.#actionFor(data);
      if (!action) composer.handleInput(data);
      void action?.()
        .catch((error: unknown) => this.#app.warn(messageOf(error)))
        .finally(() => this.#app.refresh());
    }
  }

  #actionFor(data: string): (() => Promise<void>) | undefined {
    if (isKey(data, 'shift+tab')) return () => this.#cycleMode();
    if (isKey(data, 'ctrl+o')) return () => this.#expand();
    if (isKey(data, 'ctrl+shift+f')) return () => this.#app.display.search();
    if (isKey(data, 'ctrl+r')) return () => this.#searchHistory();
    if (isKey(data, 'ctrl+g')) return () => this.#app.composer.editOutside();
    return isKey(data, 'ctrl+v') ? () => this.#pasteImage() : undefined;
  }

  #escape(data: string, wasHelpShown: boolean): void {
    const { composer, draft, outbox, dialogs, isBusy, isStoppable, isVisiting } = this.#app;
    // With nothing typed there is no insert mode worth leaving, and stopping must take one key.
    const isStop = isStoppable && draft.text === '';
    if (wasHelpShown || (!isStop && !isVisiting && composer.vim?.handleInput(data))) return;
    if (isVisiting) void this.#app.setExpanded(false);
    else if (isBusy || isStop || (isStoppable && dialogs.current)) outbox.interrupt();
    else if (draft.text === '') {
      const isSecond = Date.now() - this.#escapedAt < DOUBLE_ESCAPE_MS;
      this.#escapedAt = isSecond ? 0 : Date.now();
      if (isSecond) this.#app.send({ text: '/rewind' }, { waits: false });
    }
  }

  #backOut(wasAboutToQuit: boolean): void {
    const { draft, composer, outbox, isStoppable } = this.#app;
    if (draft.text !== '') composer.discard();
    else if (isStoppable) outbox.interrupt();
    else if (wasAboutToQuit) this.#app.quit();
    else {
      this.#quitTimer = setTimeout(() => {
        this.#cancelQuit();
        this.#app.refresh();
      }, CONFIRM_QUIT_MS);
    }
  }

  #cancelQuit(): void {
    clearTimeout(this.#quitTimer);
    this.#quitTimer = undefined;
  }

  async #cycleMode(): Promise<void> {
    const session = this.#app.conversation?.session;
    if (!session) return;
    // The first screen is out before the extensions have loaded, and one of them has the step after plan mode.
    if (session.context.mode === 'plan' && !session.context.service(MODE_VARIANT)) await session.wake();
    const { mode } = session.context;
    this.#mayBypass ||= mode === 'bypassPermissions';
    const variant = session.context.service(MODE_VARIANT);
    if (variant?.mode === mode && variant.toggle()) return;
    const stops: PermissionMode[] = this.#mayBypass ? [...MODE_CYCLE, 'bypassPermissions'] : MODE_CYCLE;
    const cycle = stops.filter((stop) => session.control.modes.includes(stop));
    session.control.setMode(cycle[cycle.indexOf(mode) + 1] ?? 'default');
  }

  async #expand(): Promise<void> {
    const { draft, look } = this.#app;
    if (draft.hasFolds) draft.set(draft.fullText);
    else await this.#app.setExpanded(!look.isExpanded);
  }

  async #searchHistory(): Promise<void> {
    const { history, dialogs, draft, composer } = this.#app;
    const choices = history.everywhere.map((text) => ({
      value: text,
      label: plain(text),
      preview: text.includes('\n') ? text : undefined,
    }));
    const picked = await dialogs.pick('Search history', choices);
    if (picked === undefined) return;
    composer.discard();
    draft.set(picked);
    composer.completion.dismiss();
  }

  async #pasteImage(): Promise<void> {
    const bytes = await (await import('./input/clipboard.ts')).clipboardImage();
    if (!bytes) throw new Error("The clipboard holds no image. You can also paste an image file's path.");
    this.#app.composer.attachImage(Promise.resolve(bytes));
  }
}
