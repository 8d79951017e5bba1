// Secrets as people type them, in sentences and on command lines. These would raise false alarms in source code, so
// they are used only for what is remembered or exported. Each pattern is linear.
import { isWords, REMOVED } from '../core/secrets.ts';
import { logins, secretsByShape } from './shapes.ts';
import { joined, replaced, type Span, spanOf } from './spans.ts';
import { isCommonplace, isPlaceholder, looksRandom, secrecyOf } from './values.ts';

/** All that is in quotes, or else up to a space. Its opening quote is left to the pattern before it. */
const VALUE = /((?<=")[^"\\\n]{1,200}(?=\\?")|(?<=')[^'"\\\n]{1,200}(?=')|[!#-&(-+\--[\]-_a-~]{1,2000})/.source;
const QUOTE = /\\?["'`]/.source;
const NAME =
  /password|passwd|passphrase|passcode|secret|token|(?:api|access|secret|private|account|license)[ -]?key|_key|_pass|_pwd|\bpwd?\b|密码|密钥|令牌/
    .source;
const SIGN = /[ \t]{0,8}(?:=>|[:=：是为])[ \t]{0,8}/.source;
const VERB = /(?: (?:for|of|to|on)(?: [\w.@/-]{1,60}){1,4}?)?(?: (?:is|was)(?: now| still)?:?| (?:set|changed) to|:) /
  .source;
const NAMED = new RegExp(`(${NAME})\\\\?["'\`*]{0,2}(${SIGN}|${VERB}| )(${QUOTE})?(?=${VALUE})`, 'gi');
const PASSWORD = /^(?:_?pass|_?pw|密码)/i;

/** What a sentence or a declaration goes on with, where it does not give the password. */
const ORDINARY =
  /^(?:a|an|the|in|on|at|to|of|for|from|by|with|under|inside|not|no|never|always|also|only|just|now|still|too|very|as|and|or|if|when|what|whatever|that|this|it|its|my|our|your|their|his|her|one|same|set|reset|kept|sent|read|held|shown|given|known|unknown|hidden|written|lost|wrong|right|correct|incorrect|valid|invalid|empty|blank|optional|mandatory|weak|strong|long|short|safe|secure|secret|there|here|above|below|see|ask|use|different|str|string|text|bytes|any|bool|boolean|\w+(?:ed|ing|ly|ble|ive))$/i;

function isGivenAway(name: string, link: string, quote: string | undefined, value: string, lead: string): boolean {
  if (isPlaceholder(value) || /^(?:[A-Z]+_[A-Z_\d]*$|https?:|[<[{-])/.test(value)) return false;
  if (isWords(value) && !/\d/.test(value) && (value.includes('.') || secrecyOf(value) === 'certain') && !quote)
    return false;
  const isOrdinary = isWords(value) && !/\d/.test(value);
  // `--token X` and `DB_TOKEN=X` can only be followed by the value.
  const isSetting = /(?:^|\s)--[\w-]*$/.test(lead) ? !ORDINARY.test(value) : link === '=';
  if (isSetting && secrecyOf(/[\w-]*$/.exec(lead) + name) === 'certain') return true;
  if (link === ' ') return PASSWORD.test(name) ? /\d/.test(value) && !isCommonplace(value) : looksRandom(value, 12);
  if (!PASSWORD.test(name)) return value.length >= 6 && !isWords(value);
  return !isOrdinary || quote !== undefined || (!ORDINARY.test(value) && !link.includes(' = '));
}

function named(text: string): Span[] {
  const spans: Span[] = [];
  for (let match = NAMED.exec(text); match; match = NAMED.exec(text)) {
    const [whole, name = '', link = '', quote, given = ''] = match;
    const start = match.index + whole.length;
    // A long value is looked at once, and not again for each name inside it.
    if (given.length > 200) NAMED.lastIndex = start + given.length;
    const value = quote ? given : given.replace(/[.:;]$/, '').replace(/^([^(]*)\)$/, '$1');
    if (isGivenAway(name, link, quote, value, text.slice(Math.max(0, match.index - 40), match.index)))
      spans.push({ start, end: start + value.length, name });
  }
  return spans;
}

/** Programs that take a password after a flag which does not say so. */
const FLAGS = [
  /\b(?:mysql|mariadb|7za?|unrar)[\w-]{0,12}(?: [^\n|;&]{0,200}?)? -p/,
  /\b(?:sshpass|mongo\w{0,8}|(?:docker|podman|oc|az|cf|helm registry) login)(?: [^\n|;&]{0,200}?)? -p ?/,
  /\b(?:sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub)(?: [^\n|;&]{0,200}?)? -P ?/,
  /\bredis-cli(?: [^\n|;&]{0,200}?)? (?:-a|--pass) /,
  /\bldap\w{3,8}(?: [^\n|;&]{0,200}?)? -w ?/,
  /\b(?:curl|wget)(?: [^\n]{0,200}?)? (?:-u ?|--user[ =])["']?[\w.@-]{0,100}:/,
  / -pass(?:in|out)? pass:/,
  /\b(?:Bearer|Authorization: ?(?:Basic|Token)) (?=[\w.~+/=-]{0,100}\d)/,
  /\bIDENTIFIED BY |\b(?:WITH|ENCRYPTED|LOGIN) PASSWORD /,
];
let flagPatterns: RegExp[] | undefined;

function flagged(text: string): Span[] {
  // They are kept apart, since one command may have two of them.
  flagPatterns ??= FLAGS.map(({ source }) => new RegExp(`(?:${source})(?:${QUOTE})?${VALUE}`, 'g'));
  const matches = flagPatterns.flatMap((pattern) => [...text.matchAll(pattern)]);
  return matches.flatMap((match) => {
    const [, value = ''] = match;
    return isPlaceholder(value) || /^[-[]/.test(value) ? [] : spanOf(match, value, 'password');
  });
}

/** In a slash command, the word after a setting such as `apiKey` is its value, and a random word is a key. */
function commandArguments(text: string): Span[] {
  if (!/^\s*\/+ ?[A-Za-z][^\s/]{0,100}(?:\s|$)/.test(text)) return [];
  const words = [...text.slice(0, 2000).matchAll(/[^\s=]+/g)];
  return words.flatMap((match, at) => {
    const [[word], [previous = ''] = []] = [match, words[at - 1] ?? []];
    const isSetting = at <= 2 || /^--|[a-z][A-Z]|_/.test(previous);
    const isValue = isSetting && (secrecyOf(previous) === 'certain' || /(?:^|\.)(?:env|headers)\.\S/.test(previous));
    // Ids of sessions and commits are hexadecimal.
    const isKey = at > 0 && at <= 3 && /^(?![\da-f-]+$)[\w-]+$/.test(word) && looksRandom(word);
    return isKey || (isValue && !isPlaceholder(word) && !ORDINARY.test(word)) ? spanOf(match, word, previous) : [];
  });
}

/** The secrets in what a person wrote. The spans are in no order, and may overlap. */
export const secretsInProse = (text: string): Span[] => [
  ...named(text),
  ...flagged(text),
  ...commandArguments(text),
  ...logins(text, (password) => !/^(?:pass|password|pwd?)$/i.test(password)),
];

/** As a filter's `scrub`, where there is no session. No value is known then, so any random word is taken for a key. */
export function scrubbed(text: string): string {
  const words = [...text.matchAll(/(?<![\w.-]|\S\/)(?![\da-f]+\b)[A-Za-z\d]{16,}/g)];
  const keys = words.flatMap((match) => (looksRandom(match[0]) ? spanOf(match, match[0], 'key') : []));
  return replaced(text, joined([...secretsByShape(text), ...secretsInProse(text), ...keys]), () => REMOVED);
}
