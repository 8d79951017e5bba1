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
    return word && scope === 'a' ? { ...word, end: word.end + text.slice(word.end).search(/[^ ]|$/) } : word;
  }
  const [open = kind, close = kind] = ['()', '[]', '{}', '<>'].find((pair) => pair.includes(kind)) ?? '';
  const start = text.lastIndexOf(open, at);
  const end = text.indexOf(close, Math.max(at, start + 1));
  if (start === -1 || end === -1) return undefined;
  return scope === 'a' ? { start, end: end + 1 } : { start: start + 1, end };
}
