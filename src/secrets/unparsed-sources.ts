/** The words of a text that could be values, or their parts. What comes before an `=` is a name. */
const VALUE_WORD = /[^\s"'`=:;,@/?&#\\]+=?/g;
const MIN_WORD_CHARS = 4;

/**
 * Sources of secrets that have not been parsed yet. Parsing compiles many patterns, which would add milliseconds to
 * every first request, so until the first call a source is parsed only if a note has a word in common with it.
 */
export class UnparsedSources {
  #waiting: { words: string[]; parse(): void }[] | undefined = [];

  add(source: string, parse: () => void): void {
    if (!this.#waiting) parse();
    else {
      const words = (source.match(VALUE_WORD) ?? []).flatMap((word) =>
        word.endsWith('=') && /^[A-Z\d_]+=$/.test(word) ? [] : word.replace('=', ''),
      );
      this.#waiting.push({ words: words.filter(({ length }) => length >= MIN_WORD_CHARS), parse });
    }
  }

  /** Parses the sources whose secrets `text` may hold. */
  parseFor(text: string): void {
    const due = this.#waiting?.filter(({ words }) => words.some((word) => text.includes(word)));
    if (!due?.length) return;
    this.#waiting = this.#waiting?.filter((source) => !due.includes(source));
    for (const { parse } of due) parse();
  }

  /** Parses all, and from now on each as it comes. */
  end(): void {
    const due = this.#waiting ?? [];
    this.#waiting = undefined;
    for (const { parse } of due) parse();
  }
}
