import { BROUGHT_BACK, type Replacement, SET_ASIDE } from '../core/events.ts';

/** The events strictly between these two sequence numbers. */
type Span = [after: number, before: number];

/** Older logs don't say it. There, the last message that the rewrite leaves in the history stands in. */
export const keptUpTo = ({ keptUpTo, insert, remove }: Replacement): number =>
  keptUpTo ?? insert.at(-1)?.seq ?? (remove[0]?.[0] ?? 1) - 1;

/** A fold over the rewrites: which of a log's events no longer count. Compaction takes none back. */
export class TakenBack {
  /** The latest is the one that a redo brings back. */
  readonly #undone: Span[] = [];
  readonly #rewound: Span[] = [];
  /** What happened while the conversation was set aside, as in the rounds of a loop. */
  readonly #apart: Span[] = [];
  /** When the conversation was first set aside, and when last. */
  #aside: Span | undefined;

  apply(seq: number, reason: string, kept: number): void {
    if (reason === 'undo') this.#undone.push([kept, seq]);
    else if (reason === 'redo') this.#undone.pop();
    else if (reason === 'rewind') this.#rewound.push([kept, seq]);
    else if (reason === SET_ASIDE) this.#aside = [this.#aside?.[0] ?? seq, seq];
    else if (reason === BROUGHT_BACK && this.#aside) {
      this.#apart.push([this.#aside[0], seq]);
      this.#aside = undefined;
    }
  }

  has(seq: number): boolean {
    return isIn(seq, this.#undone) || isIn(seq, this.#rewound);
  }

  /** Whether it belongs to another conversation than the one that the model now has. */
  isSetAside(seq: number): boolean {
    return seq < (this.#aside?.[1] ?? 0) || isIn(seq, this.#apart);
  }
}

const isIn = (seq: number, spans: readonly Span[]): boolean =>
  spans.some(([after, before]) => after < seq && seq < before);
