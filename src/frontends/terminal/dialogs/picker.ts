import { fuzzyFilter } from '@earendil-works/pi-tui/dist/fuzzy.js';
import type { Choice } from '../../../service/client.ts';
import { isKey, stepOf, stepped } from '../input/keys.ts';
import { clip, revealed, wrap } from '../look/layout.ts';
import type { Look } from '../look/look.ts';
import { choiceRows } from './choice-rows.ts';
import type { Answer, Dialog, Room } from './dialog.ts';
import { Field } from './field.ts';

const MAX_ROWS = 10;
const MAX_PREVIEW_ROWS = 6;
/** A list that is taken in at a glance has no search box until something is typed. */
const SHORT_LIST = 6;

/** The one list to choose from: searchable, with a preview of what is selected. */
export class Picker implements Dialog {
  readonly title: string;
  readonly #choices: readonly Choice[];
  readonly #answer: Answer<string>;
  readonly #query = new Field();
  #matches: readonly Choice[];
  /** -1 for none. */
  #selected: number;

  /** `initial` is the value to start on. */
  constructor(title: string, choices: readonly Choice[], answer: Answer<string>, initial?: unknown) {
    this.title = title;
    this.#selected = Math.max(
      0,
      choices.findIndex(({ value }) => value === initial),
    );
    this.#choices = choices;
    this.#matches = choices;
    this.#answer = answer;
  }

  deselect(): void {
    this.#selected = -1;
  }

  handleInput(data: string): boolean {
    const count = this.#matches.length;
    const step = stepOf(data) ?? (isKey(data, 'ctrl+r') ? 1 : undefined);
    if (step) this.#selected = count && stepped(this.#selected, step, count);
    else if (isKey(data, 'pageUp')) this.#selected = Math.max(0, this.#selected - MAX_ROWS);
    else if (isKey(data, 'pageDown')) this.#selected = Math.max(0, Math.min(count - 1, this.#selected + MAX_ROWS));
    else if (isKey(data, 'escape', 'ctrl+c', 'ctrl+d')) this.#answer(undefined);
    else if (!isKey(data, 'enter')) this.#search(data);
    else if (count > 0 && this.#selected >= 0) this.#answer(this.#matches[this.#selected]?.value);
    return true;
  }

  render({ width, height, isFocused }: Room, look: Look): string[] {
    const { theme, t } = look;
    const title = titleRows(this.title, width, Math.max(1, height - 3 - Math.min(3, this.#choices.length)), look);
    const spare = height - title.length - 2;
    const list = choiceRows(this.#matches, this.#selected, width, Math.max(1, Math.min(MAX_ROWS, spare)), look);
    const preview = wrap(revealed(t(this.#matches[this.#selected]?.preview?.slice(0, 2000) ?? '')), width - 4)
      .filter((row) => row.trim())
      .slice(0, Math.max(0, Math.min(MAX_PREVIEW_ROWS, spare - list.length)))
      .map((row) => `  ${theme.rule('│')} ${theme.muted(row)}`);
    const position = this.#matches.length > list.length ? `${this.#selected + 1}/${this.#matches.length} · ` : '';
    const how = this.#selected < 0 ? 'arrows select · esc cancels' : 'type to search · enter chooses · esc cancels';
    const showsQuery = this.#query.value !== '' || this.#choices.length > SHORT_LIST;
    return [
      ...title,
      ...(showsQuery ? [`${theme.muted('  / ')}${this.#query.render(width - 4, isFocused)}`] : []),
      ...(list.length > 0 ? list : [theme.muted(`  ${t('Nothing matches.')}`)]),
      ...preview,
      theme.muted(clip(`  ${position}${t(how)}`, width)),
    ];
  }

  #search(data: string): void {
    const before = this.#query.value;
    this.#query.handleInput(data);
    const query = this.#query.value;
    if (query === before) return;
    // Whole words first and in their own order, which for sessions and history is the latest first.
    const has = (text = ''): boolean => text.toLowerCase().includes(query.toLowerCase());
    const choices = [...this.#choices];
    const loose = fuzzyFilter(choices, query, ({ label }) => label.slice(0, 200));
    this.#matches = [
      ...new Set([
        ...choices.filter(({ label }) => has(label)),
        ...choices.filter(({ detail, preview }) => has(detail) || has(preview)),
        ...loose,
      ]),
    ];
    this.#selected = 0;
  }
}

/** The first line is the question, and any others are what it is about. */
export function titleRows(title: string, width: number, height: number, { theme, t }: Look): string[] {
  const rows = revealed(title)
    .split('\n')
    .flatMap((line, at) => wrap(at === 0 ? theme.bold(t(line)) : t(line), width));
  return rows.length <= height
    ? rows
    : [...rows.slice(0, height - 1), theme.warn(clip(t(`… ${rows.length - height + 1} more lines`), width))];
}
