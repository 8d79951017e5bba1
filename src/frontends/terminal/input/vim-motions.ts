export interface Span {
  start: number;
  end: number;
  /** Whole lines, without the last one's ending. */
  isLines?: boolean;
}

const graphemes = new Intl.Segmenter();
const WORD = /[\p{L}\p{N}_]+|[^\s\p{L}\p{N}_]+/gu;

export const lineStart = (text: string, at: number): number => (at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1);
export const lineEnd = (text: string, at: number): number => `${text}\n`.indexOf('\n', at);
export const firstWord = (text: string, at: number): number =>
  lineStart(text, at) + text.slice(lineStart(text, at)).search(/[^ ]|$/);

/** Lines count from 1, and a number past the last means the last. */
export const startOfLine = (text: string, number: number): number =>
  lineStart(text, text.split('\n', number).join('\n').length);

/** One character on or back, within the line. */
export const after = (text: string, at: number): number =>
  at >= lineEnd(text, at) ? at : at + (graphemes.segment(text).containing(at)?.segment.length ?? 1);
export const before = (text: string, at: number): number =>
  at <= lineStart(text, at) ? at : (graphemes.segment(text).containing(at - 1)?.index ?? at - 1);

const wordsOf = (text: string, isBig: boolean): Span[] =>
  Array.from(text.matchAll(isBig ? /\S+/g : WORD), ({ index, 0: word }) => ({
    start: index,
    end: index + word.length,
  }));

/** Where a motion leads, or `undefined` when it is none or finds nothing. */
export function move(motion: string, text: string, at: number): number | undefined {
  const [key = '', ...rest] = motion;
  const words = (): Span[] => wordsOf(text, key === key.toUpperCase());
  const target = rest.join('');
  switch (key) {
    case 'h':
      return before(text, at);
    case 'l':
    case ' ':
      return after(text, at);
    case 'j':
      return lineEnd(text, at) < text.length ? lineEnd(text, at) + 1 : undefined;
    case 'k':
      return lineStart(text, at) > 0 ? lineStart(text, at) - 1 : undefined;
    case '0':
      return lineStart(text, at);
    case '^':
      return firstWord(text, at);
    case '$':
      return lineEnd(text, at);
    case 'g':
      return target === 'g' ? 0 : undefined;
    case 'G':
      return lineStart(text, text.length);
    case 'w':
    case 'W':
      return words().find(({ start }) => start > at)?.start ?? text.length;
    case 'b':
    case 'B':
      return words().findLast(({ start }) => start < at)?.start ?? 0;
    case 'e':
    case 'E':
      return before(text, words().find(({ end }) => end > after(text, at))?.end ?? text.length);
    case 'f':
    case 't': {
      const found = text.slice(0, lineEnd(text, at)).indexOf(target, at + 1);
      return found === -1 ? undefined : key === 'f' ? found : before(text, found);
    }
    case 'F':
    case 'T': {
      const found = text.slice(0, at).lastIndexOf(target);
      return found < lineStart(text, at) ? undefined : key === 'F' ? found : after(text, found);
    }
    default:
      return undefined;
  }
}

/** What `iw`, `aw`, `i"`, `a(` and their like cover. */
export function textObject([scope, kind = '']: string, text: string, at: number): Span | undefined {
  if (kind.toLowerCase() === 'w') {
    const word = wordsOf(text, kind === 'W').find(({ end }) => end > at);
    if (!word || scope !== 'a') return word;
    const end = word.end + text.slice(word.end).search(/[^ ]|$/);
    return { start: end > word.end ? word.start : text.slice(0, word.start).replace(/ +$/, '').length, end };
  }
  const pair = ['()b', '[]', '{}B', '<>'].find((names) => names.includes(kind));
  const span = pair ? bracketsAround(pair, text, at) : quotesAround(kind, text, at);
  return span && scope === 'i' ? { start: span.start + 1, end: span.end - 1 } : span;
}

/** The innermost pair that holds `at`, or else the next. */
function bracketsAround([open, close]: string, text: string, at: number): Span | undefined {
  const opened: number[] = [];
  let next: Span | undefined;
  for (let index = 0; index < text.length; index += 1) {
    if (text[index] === open) opened.push(index);
    const start = text[index] === close ? opened.pop() : undefined;
    if (start === undefined || index < at) continue;
    if (start <= at) return { start, end: index + 1 };
    if (!next || start < next.start) next = { start, end: index + 1 };
  }
  return next;
}

/** Quotes pair up from the start of the line. */
function quotesAround(quote: string, text: string, at: number): Span | undefined {
  if (!/^["'`]$/.test(quote)) return undefined;
  const offset = lineStart(text, at);
  const pairs = text.slice(offset, lineEnd(text, at)).matchAll(new RegExp(`${quote}.*?${quote}`, 'g'));
  return Array.from(pairs, ({ index, 0: quoted }) => ({
    start: offset + index,
    end: offset + index + quoted.length,
  })).find(({ end }) => end > at);
}
