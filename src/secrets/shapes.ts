// Secrets that give themselves away by their form. These run over source code, so they must seldom be wrong.
// Each pattern is linear: it has one start in a run of characters, or a bound on how far it looks.

import { isWords } from '../core/secrets.ts';
import { privateKeyLines } from './private-keys.ts';
import vendors from './rules/vendors.json' with { type: 'json' };
import { type Span, spanOf } from './spans.ts';
import { isCommonplace, isPlaceholder, looksRandom, secrecyOf } from './values.ts';

/** What the rule set lacks. */
const MORE_VENDORS = {
  aws: [/(?:AKIA|ASIA)[A-Z\d]{16}\b/],
  google: [/AIza[\w-]{30,}/, /ya29\.[\w.-]{20,}/, /GOCSPX-[\w-]{20,}/],
  age: [/AGE-SECRET-KEY-1[A-Z\d]{58}/],
  jwt: [/eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/],
  discord: [/https:\/\/discord(?:app)?\.com\/api\/webhooks\/\d{1,30}\/[\w-]{20,}/],
};
const PREFIXES =
  'sk|rk|gsk|xai|gh[opusr]|github_pat|glpat|xox[a-z]|xapp|hf|npm|pypi|whsec|tvly|shpat|do[opr]_v1|pplx|sbp';
/** Vendors change their keys' lengths, so a known prefix is enough before what looks random. */
const PREFIXED = `(?:${PREFIXES})[-_][\\w-]{16,}`;
/** Not inside a word. An escape may come before, and so may the sign of a diff's line. */
const START = '(?:(?<!\\w|[\\w-]-)|(?<=\\\\[nrt]|%[\\dA-F]{2}))';

const VENDORS: [name: string, patterns: string[]][] = [
  ...Object.entries(vendors),
  ...Object.entries(MORE_VENDORS).map(([name, all]): [string, string[]] => [name, all.map(({ source }) => source)]),
];
let vendorKey: RegExp | undefined;

function vendorKeys(text: string): Span[] {
  // A text with no long word but hashes and ids ends here, and the long pattern is then never compiled.
  if (!/(?<![\w-])(?![\da-f-]+(?![\w-]))[\w-]{20}/.test(text)) return [];
  vendorKey ??= new RegExp(`${START}(?:${VENDORS.map(([, all]) => `(${all.join('|')})`).join('|')}|${PREFIXED})`, 'g');
  const spans: Span[] = [];
  for (const match of text.matchAll(vendorKey)) {
    const [key, ...groups] = match;
    const [vendor] = VENDORS[groups.findIndex(Boolean)] ?? [];
    const isKey = vendor ? key.length >= 20 && !isWords(key) : looksRandom(key);
    if (isKey && !isPlaceholder(key)) spans.push(spanOf(match, key, vendor ? `${vendor} key` : 'key'));
  }
  return spans;
}

const LOGIN = /:\/\/([^\s/:@"'<>]{0,200})(?::([^\s/"'`<>\\[\]{}|;]{1,300}))?(?=@[\w[])/g;

/** A port before a query that has an @ in it, or the name of what goes there. */
const NO_PASSWORD = /^(?:\d+|%[A-Z]+)[?#]|^[A-Z]+(?:_[A-Z]+)+$/;

/** The password of an address, or a token in the place of its user. */
export function logins(text: string, isPassword = (value: string): boolean => !isCommonplace(value)): Span[] {
  if (!text.includes('://')) return [];
  const spans: Span[] = [];
  for (const match of text.matchAll(LOGIN)) {
    const [, user = '', password = ''] = match;
    const start = match.index + 3;
    if (/^[\w-]+$/.test(user) && looksRandom(user, 20)) spans.push({ start, end: start + user.length, name: 'token' });
    else if (!isPlaceholder(password) && !NO_PASSWORD.test(password) && isPassword(password))
      spans.push(spanOf(match, password, 'password'));
  }
  return spans;
}

const HEADER = /\b(?:bearer|authorization\\?["']?: ?\\?["']?(?:(basic)|token)) ([\w.~+/-]{8,}=*)/gi;

function headers(text: string): Span[] {
  if (!/earer |uthorization|EARER |UTHORIZATION/.test(text)) return [];
  const spans: Span[] = [];
  for (const match of text.matchAll(HEADER)) {
    const [, basic, value = ''] = match;
    if ((basic ? !isWords(value) : looksRandom(value)) && !isPlaceholder(value))
      spans.push(spanOf(match, value, 'Authorization'));
  }
  return spans;
}

const ASSIGNED =
  /(key|token|secret|passw(?:or)?d|_pass|_pwd|_key_base)\\?["']?\]?[ \t]{0,20}(?:=>|:=|[=:])[ \t]{0,20}\\?["'`]?([\w+/.~!@#%^*-]{12,}={0,2})/gi;

/** A random value that is given to a name such as `API_KEY`, in whatever file. */
function assignments(text: string): Span[] {
  const spans: Span[] = [];
  for (const match of text.matchAll(ASSIGNED)) {
    const [whole, ending = '', value = ''] = match;
    const isCode = text[match.index + whole.length] === '(' || /^[A-Za-z_]\w{0,30}\.[A-Za-z_][\w.]{0,30}$/.test(value);
    if (isCode || !looksRandom(value, 12) || isPlaceholder(value)) continue;
    const name = /[\w-]*$/.exec(text.slice(Math.max(0, match.index - 50), match.index)) + ending;
    // A parser's and a paged list's tokens are no secrets.
    if (secrecyOf(name) === 'certain' && !/(?:page|next|continuation|cursor|sync|key)_?token/i.test(name))
      spans.push(spanOf(match, value, name));
  }
  return spans;
}

const FRAMEWORK_KEY = /\bSECRET_KEY\b[^\n]{0,40}?["']([^\s"']{32,200})["']/g;

/** Django and its like draw a key from punctuation too, which `assignments` does not allow for. */
function frameworkKeys(text: string): Span[] {
  if (!text.includes('SECRET_KEY')) return [];
  return [...text.matchAll(FRAMEWORK_KEY)].flatMap(({ 0: whole, 1: value = '', index }) => {
    const isKey = new Set(value.match(/[!@#$%^&*()=+]/g)).size >= 3 && /\d/.test(value) && !value.includes('{');
    const end = index + whole.length - 1;
    return isKey ? { start: end - value.length, end, name: 'SECRET_KEY' } : [];
  });
}

/** The secrets that their form gives away. The spans are in no order, and may overlap. */
export function secretsByShape(text: string): Span[] {
  // Dates, counts and plain sentences end here, and the patterns are then never compiled.
  if (!/[^\s"']{12}|Basic /.test(text)) return [];
  return [assignments, frameworkKeys, vendorKeys, privateKeyLines, logins, headers].flatMap((find) => find(text));
}

const MAX_UNFINISHED_CHARS = 16 * 1024;
const BEGUN = new RegExp(`(?<!\\w)(?:(?:${PREFIXES})[-_]|AKIA|AIza|eyJ)|[\\w+/]{16}|[a-z]\\d+[a-z]|-----`, 'i');

/** How much of a text that goes on can be masked now. The rest may be the start of a secret, and has to wait for more. */
export function settledLength(text: string): number {
  const from = Math.max(0, text.length - MAX_UNFINISHED_CHARS);
  const tail = text.slice(from);
  const begin = tail.lastIndexOf('-----BEGIN');
  const unfinishedKey = /^-----BEGIN(?:[A-Z\d -]*$|[A-Z\d ]*PRIVATE KEY[A-Z ]*-----[\s\w+/=:,\\-]*$)/;
  if (begin !== -1 && !/-----END[A-Z\d ]*-----/.test(tail.slice(begin)) && unfinishedKey.test(tail.slice(begin)))
    return from + begin;
  const line = tail.slice(tail.lastIndexOf('\n') + 1);
  const word = line.slice(line.lastIndexOf(' ') + 1);
  const isAssigning = /(?:key|token|secret|passw(?:or)?d|bearer)["']? ?[=: ] ?\S{0,200}$/i.test(line.slice(-220));
  return isAssigning || BEGUN.test(word) ? text.length - line.length : text.length;
}
