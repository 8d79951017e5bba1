/** Where a secret stands in a text. */
export interface Span {
  start: number;
  end: number;
  /** The secret's variable, or failing that its kind, such as "github key". */
  name: string;
  /** The span is one line of a private key. */
  isKeyLine?: boolean;
}

/** Sorts spans, and joins those that overlap. */
export function joined(spans: readonly Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = result.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else result.push({ ...span });
  }
  return result;
}

/** `spans` are in order, and do not overlap. */
export function replaced(text: string, spans: readonly Span[], by: (value: string, span: Span) => string): string {
  let [result, copied] = ['', 0];
  for (const span of spans) {
    result += text.slice(copied, span.start) + by(text.slice(span.start, span.end), span);
    copied = span.end;
  }
  return result + text.slice(copied);
}

/** The span of a match's last group, with which the match ends. */
export function spanOf(match: RegExpExecArray, value: string, name: string): Span {
  const end = match.index + match[0].length;
  return { start: end - value.length, end, name };
}

/** A copy of a slice, which would otherwise keep its whole text in memory. */
export const detached = (slice: string): string => Buffer.from(slice, 'utf16le').toString('utf16le');
