import { fuzzyFilter } from '@earendil-works/pi-tui/dist/fuzzy.js';
import type { Choice, Command } from '../../../service/client.ts';
import { isShell } from '../../../service/message.ts';
import { choiceRows } from '../dialogs/choice-rows.ts';
import type { Look } from '../look/look.ts';
import type { Draft } from './draft.ts';
import { isKey, stepOf } from './keys.ts';

const MAX_ROWS = 8;
/** Only this many of the paths that could match are ranked, which keeps each key quick in a huge project. */
const MAX_RANKED = 2000;
/** A mention up to the cursor. An address such as `me@example.com` is none. */
const MENTION = /(?<![\w./@-])@(?:"[^"\n]*|[^\s"]*)$/;

export interface CompletionSources {
  commands(): readonly Command[];
  /** The project's paths as far as they are known. Asking may start to list them. */
  paths(): readonly string[];
  /** What else `@` may name, such as a server's resources. */
  mentions(): readonly Choice[];
}

interface Offer {
  /** The word that is being completed. */
  word: string;
  paths?: readonly string[];
  /** Servers add theirs as they load. */
  mentionCount: number;
  choices: Choice[];
}

/** Offers commands after `/` and paths after `@`. It always follows the draft as it now is, however fast the typing. */
export class Completion {
  readonly #draft: Draft;
  readonly #sources: CompletionSources;
  #offer: Offer | undefined;
  /** `undefined` until the user has moved it. */
  #selected: number | undefined;
  #dismissedAt: string | undefined;

  constructor(draft: Draft, sources: CompletionSources) {
    this.#draft = draft;
    this.#sources = sources;
  }

  /** Stays shut until the text changes. */
  dismiss(): void {
    this.#dismissedAt = this.#draft.text;
  }

  /** Says whether the key is used up. Enter on a command completes it, and then goes on to send it. */
  handleInput(data: string): boolean {
    const step = stepOf(data);
    if (!step && !isKey(data, 'escape', 'tab', 'enter')) return false;
    const offer = this.#current();
    const choice = offer?.choices[this.#selected ?? 0];
    if (!offer || !choice) return false;

    const isEnter = isKey(data, 'enter');
    const isCommand = offer.word.startsWith('/');
    if (step) this.#selected = ((this.#selected ?? 0) + step + offer.choices.length) % offer.choices.length;
    else if (isKey(data, 'escape')) this.dismiss();
    // A loose match that the user has not picked must not run in place of what they typed.
    else if (
      isEnter &&
      this.#selected === undefined &&
      (choice.value === offer.word || (isCommand && !choice.value.startsWith(offer.word)))
    )
      return false;
    else {
      const { text, cursor } = this.#draft;
      const before =
        text.slice(0, isCommand ? 0 : cursor - offer.word.length) +
        choice.value +
        (/\/$/.test(choice.value) ? '' : ' ');
      const rest = isCommand ? '' : text.slice(cursor).replace(/^[\w./-]*"? ?/, '');
      this.#draft.edit(before + rest, before.length);
      return !(isEnter && isCommand);
    }
    return true;
  }

  render(width: number, look: Look): string[] {
    return choiceRows(this.#current()?.choices ?? [], this.#selected ?? 0, width, MAX_ROWS, look);
  }

  #current(): Offer | undefined {
    const { text, cursor } = this.#draft;
    if (text === this.#dismissedAt) return undefined;
    this.#dismissedAt = undefined;
    const word =
      /^\/[^\s/]*$/.exec(text)?.[0] ?? (isShell(text) ? undefined : MENTION.exec(text.slice(0, cursor))?.[0]);
    const paths = word?.startsWith('@') ? this.#sources.paths() : undefined;
    const mentions = paths ? this.#sources.mentions() : [];
    const isCurrent = paths === this.#offer?.paths && mentions.length === this.#offer?.mentionCount;
    if (word !== this.#offer?.word) this.#selected = undefined;
    if (word === undefined) this.#offer = undefined;
    // Commands are few, and more arrive as extensions load.
    else if (!paths || word !== this.#offer?.word || !isCurrent) {
      const choices = paths
        ? mentionChoices(word.replace(/^@"?/, ''), paths, mentions)
        : commandChoices(word.slice(1), this.#sources.commands());
      this.#offer = { word, paths, mentionCount: mentions.length, choices };
    }
    return this.#offer;
  }
}

function commandChoices(typed: string, commands: readonly Command[]): Choice[] {
  const named = commands.flatMap((command) =>
    [command.name, ...(typed ? (command.aliases ?? []) : [])].map((name) => ({ name, command })),
  );
  const rank = (name: string): number => Number(name !== typed) + Number(!name.startsWith(typed));
  return fuzzyFilter(named, typed, ({ name }) => name)
    .toSorted((a, b) => rank(a.name) - rank(b.name))
    .map(({ name, command }) => ({
      value: `/${name}`,
      label: `/${name} ${command.argumentHint ?? ''}`,
      detail: command.description,
    }));
}

/** Files come first, unless what is typed starts a resource's `server:uri`. */
function mentionChoices(typed: string, paths: readonly string[], others: readonly Choice[]): Choice[] {
  const wanted = typed.toLowerCase();
  const fitting = others.filter(({ label, detail }) => `${label} ${detail ?? ''}`.toLowerCase().includes(wanted));
  const leading = fitting.filter(({ label }) => wanted.includes(':') && label.toLowerCase().startsWith(wanted));
  return [...new Set([...leading.slice(0, 50), ...pathChoices(typed, paths), ...fitting.slice(0, 50)])];
}

function pathChoices(typed: string, paths: readonly string[]): Choice[] {
  const wanted = typed.toLowerCase();
  const whole = paths.filter((path) => path.toLowerCase().includes(wanted));
  const nameOf = (path: string): string => (path.replace(/\/$/, '').split('/').at(-1) ?? '').toLowerCase();
  const rank = (path: string): number => path.length + (nameOf(path).startsWith(wanted) ? 0 : 1000);
  const best = whole.slice(0, MAX_RANKED).sort((a, b) => rank(a) - rank(b));
  const loose =
    best.length >= MAX_ROWS ? [] : paths.filter((path) => isScattered(wanted, path.toLowerCase())).slice(0, MAX_RANKED);
  return [...new Set([...best, ...fuzzyFilter(loose, typed, (path) => path)])]
    .slice(0, 50)
    .map((path) => ({ value: /\s/.test(path) ? `@"${path}"` : `@${path}`, label: path }));
}

function isScattered(letters: string, text: string): boolean {
  let at = 0;
  for (const letter of letters) {
    at = text.indexOf(letter, at) + 1;
    if (at === 0) return false;
  }
  return true;
}
