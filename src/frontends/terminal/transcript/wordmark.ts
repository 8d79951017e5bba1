import { VERSION } from '../../../util/index.ts';
import { clip, plain, visibleWidth } from '../look/layout.ts';
import type { Look } from '../look/look.ts';
import type { Block } from './scrollback.ts';

const LETTERS = ['╻ ╻┏━┓┏━┓┏┓╻┏━╸┏━┓┏━┓', '┣━┫┣━┫┣┳┛┃┗┫┣╸ ┗━┓┗━┓', '╹ ╹╹ ╹╹┗╸╹ ╹┗━╸┗━┛┗━┛'];
const SWEEP_MS = 700;

/** The name, lit from left to right once. */
export class Wordmark implements Block {
  readonly #folder: string;
  #endsAt = Date.now() + SWEEP_MS;

  constructor(folder: string) {
    this.#folder = plain(folder);
  }

  get isDone(): boolean {
    return Date.now() >= this.#endsAt;
  }

  settle(): void {
    this.#endsAt = 0;
  }

  render(width: number, { theme, t }: Look): string[] {
    const facts = [`harness ${VERSION}`, this.#folder, t('/ commands · @ files · ! shell · ? keys')];
    const lit = Math.ceil((1 - Math.max(0, this.#endsAt - Date.now()) / SWEEP_MS) * visibleWidth(LETTERS[0] ?? ''));
    const mark = LETTERS.map((row) => theme.accent(row.slice(0, lit)) + theme.rule(row.slice(lit)));
    if (width >= 64) return mark.map((row, at) => clip(`${row}   ${theme.muted(facts[at] ?? '')}`, width));
    return [...(width >= 21 ? mark : []), ...facts.map((fact) => theme.muted(clip(fact, width)))];
  }
}
