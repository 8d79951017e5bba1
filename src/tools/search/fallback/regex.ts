// Ripgrep's regular expressions in the two syntaxes of grep.
import { own } from '../../../util/index.ts';
import { needsRipgrep } from './query.ts';

/** An escape, a class, the start of a special group, a lazy quantifier, or one character. */
const TOKEN =
  /\\[xupP]\{[^}]*\}|\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\(\?(?::|P?<\w+>)?|[*+?}]\?|./gsu;
const MEMBER = /\[:\w+:\]|\\[xupP]\{[^}]*\}|\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\?./gsu;
const CLASSES: Record<string, string> = { d: '0-9', w: '[:alnum:]_', s: '[:space:]' };
const CONTROLS: Record<string, string> = { t: '\t', r: '\r', f: '\f', v: '\v' };
/** A line may end in CR LF. */
const IN_PERL: Record<string, string> = { $: '(?=\\r?$)', '\\<': '\\b(?=\\w)', '\\>': '\\b(?<=\\w)' };
const IN_EXTENDED: Record<string, string> = { $: '\r?$', '\\A': '^', '\\z': '$' };

export interface Translation {
  perl: string;
  /** Absent when POSIX has no way to say it. */
  extended?: string;
  ignoresCase: boolean;
}

/** With `isExact` it matters what a match covers, and not only whether there is one. */
export function translate(pattern: string, isExact: boolean): Translation {
  const ignoresCase = pattern.startsWith('(?i)');
  const tokens: string[] = pattern.slice(ignoresCase ? 4 : 0).match(TOKEN) ?? [];
  if (pattern.includes('\n') || tokens.includes('\\n')) throw needsRipgrep('A pattern with a line break');
  const extended = tokens.map((token) => toExtended(token, isExact));
  return {
    perl: `(*UCP)${tokens.map(toPerl).join('')}`,
    extended: extended.includes(undefined) ? undefined : extended.join('') || '^',
    ignoresCase,
  };
}

const toPerl = (token: string): string =>
  own(IN_PERL, token) ??
  token.replace(/\\u(?:\{(\w+)\}|(\w{4}))|\\./gs, (all, long?: string, short?: string) =>
    (long ?? short) ? `\\x{${long ?? short}}` : all,
  );

function toExtended(token: string, isExact: boolean): string | undefined {
  if (Object.hasOwn(IN_EXTENDED, token)) return IN_EXTENDED[token];
  if (token.startsWith('(?')) return token === '(?' ? undefined : '(';
  if (/^[*+?}]\?$/.test(token)) return isExact ? undefined : token[0];
  if (/^\[./s.test(token)) return toBracket(token);
  if (!token.startsWith('\\') || /^\\[bB<>]?$/.test(token)) return token;
  const members = own(CLASSES, token.slice(1).toLowerCase());
  if (members) return `[${/[A-Z]/.test(token) ? '^' : ''}${members}]`;
  return characterOf(token)?.replace(/[\\.[*+?{()|^$]/, '\\$&');
}

function characterOf(escaped: string): string | undefined {
  const code = Number.parseInt(/^\\[xu]\{?([\da-f]+)\}?$/i.exec(escaped)?.[1] ?? '', 16);
  if (code > 0 && code !== 10 && code <= 0x10ffff) return String.fromCodePoint(code);
  return /^\\\W$/u.test(escaped) ? escaped.slice(1) : own(CONTROLS, escaped.slice(1));
}

/** POSIX has no escapes between brackets: a character's place makes it plain. */
function toBracket(token: string): string | undefined {
  if (token === '[\\s\\S]' || token === '[^\\n]') return '.';
  const [, negation = '', body = ''] = /^\[(\^?)(.*)\]$/s.exec(token) ?? [];
  const placed = new Set<string>();
  const members = (body.match(MEMBER) ?? []).map((member, at, all) => {
    if (member === '\\n') return '';
    if (member === '-' && at > 0 && at < all.length - 1) return member;
    const plain = member.startsWith('\\') ? (own(CLASSES, member.slice(1)) ?? characterOf(member)) : member;
    if (plain === undefined || !/^[\][^-]$/.test(plain)) return plain;
    placed.add(plain);
    return '';
  });
  if (members.includes(undefined) || body.includes('&&')) return undefined;
  const put = (character: string): string => (placed.has(character) ? character : '');
  const inside = `${put(']')}${members.join('')}${put('[')}${put('^')}${put('-')}`;
  if (negation || !inside.startsWith('^')) return `[${negation}${inside}]`;
  return inside === '^' ? '\\^' : '[-^]';
}
