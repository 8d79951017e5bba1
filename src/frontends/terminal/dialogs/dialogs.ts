import { type Approval, type ApprovalRequest, deferred, onAbort, type Questions } from '../../../sdk/client.ts';
import type { Draft } from '../input/draft.ts';
import { isKey, pastedBy, typedBy } from '../input/keys.ts';
import { ApprovalDialog } from './approval.ts';
import type { Answer, Dialog } from './dialog.ts';
import { Picker } from './picker.ts';
import { textPrompt } from './text-prompt.ts';

/** A dialog that nobody asked for takes no answer until it has been up, with no typing, for this long. */
const GUARD_MS = 300;
/** A letter answers only if no other follows within this time. Otherwise it was the start of a word. */
const WORD_MS = 250;

interface Open {
  dialog: Dialog;
  /** It came up by itself, so the user's keys may be meant for the draft. */
  isUninvited: boolean;
  /** The user has moved to it from a draft. */
  isChosen: boolean;
  quietSince: number;
}

export interface DialogHost {
  readonly draft: Draft;
  /** Whether a question that comes now is one that the user is not expecting. */
  isWorking(): boolean;
  onChange(needsAttention: boolean): void;
}

/** Questions, one at a time. None ever takes the keyboard from a draft. */
export class Dialogs implements Questions {
  readonly #host: DialogHost;
  readonly #queue: Open[] = [];
  #held: { key: string; counts: boolean; timer: NodeJS.Timeout } | undefined;

  constructor(host: DialogHost) {
    this.#host = host;
  }

  get current(): Dialog | undefined {
    return this.#queue[0]?.dialog;
  }

  get hasKeyboard(): boolean {
    const [open] = this.#queue;
    return open !== undefined && (!open.isUninvited || open.isChosen || this.#host.draft.text === '');
  }

  select: Questions['select'] = (title, choices, signal) =>
    this.#show((answer) => new Picker(title, choices, answer), signal);

  input: Questions['input'] = (title, options, signal) =>
    this.#show((answer) => textPrompt(title, options, answer), signal);

  confirm: Questions['confirm'] = async (question, signal) => {
    const answer = await this.select(
      question,
      ['Yes', 'No'].map((label) => ({ value: label, label })),
      signal,
    );
    return answer === undefined ? undefined : answer === 'Yes';
  };

  approve = async (request: ApprovalRequest): Promise<Approval> =>
    (await this.#show<Approval>((answer) => new ApprovalDialog(request, answer), request.signal, true)) ?? false;

  /** For a list that the user has just asked for with a key. */
  pick(title: string, choices: Parameters<Questions['select']>[1]): Promise<string | undefined> {
    return this.#show((answer) => new Picker(title, choices, answer), undefined, false);
  }

  /** Says whether the key is used up. */
  handleInput(data: string): boolean {
    const [open] = this.#queue;
    if (!open) return false;
    if (!open.isUninvited) return open.dialog.handleInput(data);
    const letter = typedBy(data);
    if (this.#held) return this.#resolveHeld(open, data, letter);

    const isArmed = Date.now() - open.quietSince >= GUARD_MS;
    if (!this.hasKeyboard) {
      open.isChosen = isKey(data, 'tab');
      if (!open.isChosen) open.quietSince = Date.now();
      return open.isChosen;
    }
    if (letter && open.dialog.shortcuts?.includes(letter.toLowerCase())) {
      this.#hold(open, letter, isArmed);
      return true;
    }
    if (isArmed && open.dialog.handleInput(data)) return true;
    open.quietSince = Date.now();
    if (letter || pastedBy(data)) open.isChosen = false;
    return isKey(data, 'enter');
  }

  #hold(open: Open, key: string, counts: boolean): void {
    const timer = setTimeout(() => {
      this.#held = undefined;
      if (counts && open === this.#queue[0]) open.dialog.handleInput(key);
      this.#host.onChange(false);
    }, WORD_MS);
    this.#held = { key, counts, timer };
  }

  #resolveHeld(open: Open, data: string, letter: string | undefined): boolean {
    const { key = '', counts, timer } = this.#held ?? {};
    clearTimeout(timer);
    this.#held = undefined;
    open.quietSince = Date.now();
    if (letter) {
      open.isChosen = false;
      this.#host.draft.insert(key);
    } else if (isKey(data, 'enter')) {
      if (counts && open.dialog.handleInput(key) && open === this.#queue[0]) open.dialog.handleInput(data);
      return true;
    }
    return false;
  }

  #show<T>(
    create: (answer: Answer<T>) => Dialog,
    signal: AbortSignal | undefined,
    isUninvited = this.#host.isWorking(),
  ): Promise<T | undefined> {
    const { promise, resolve } = deferred<T | undefined>();
    const open: Open = { dialog: create(resolve), isUninvited, isChosen: false, quietSince: Date.now() };
    this.#queue.push(open);
    this.#host.onChange(isUninvited);
    const stopWatching = onAbort(signal, () => resolve(undefined));
    return promise.finally(() => {
      stopWatching();
      const wasShown = this.#queue[0] === open;
      this.#queue.splice(this.#queue.indexOf(open), 1);
      if (wasShown) {
        clearTimeout(this.#held?.timer);
        this.#held = undefined;
        if (this.#queue[0]) this.#queue[0].quietSince = Date.now();
      }
      this.#host.onChange(false);
    });
  }
}
