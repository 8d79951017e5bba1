import { oneLine } from '../util/index.ts';

const MAX_URL_CHARS = 8000;

/** An http or https address as a model writes it, perhaps without its scheme. */
export function parseAddress(given: string): URL {
  const text = given.trim();
  const hasScheme = /^[a-z][\w+.-]*:(?!\d+(?:[/?#]|$))/i.test(text);
  const whole = hasScheme ? text : `${/^(?:localhost\b|[\d.]+(?:[:/]|$)|\[)/.test(text) ? 'http' : 'https'}://${text}`;
  const url = URL.canParse(whole) && !text.startsWith('/') ? new URL(whole) : undefined;
  // A star in the host would widen the rule that is offered for it.
  if (!url || !/^https?:$/.test(url.protocol) || !/^(?:[\w.-]+|\[.+\])$/.test(url.hostname))
    throw new Error(`"${oneLine(text)}" is not an http or https address.`);
  if (url.username || url.password) throw new Error('An address with a user name or a password is not fetched.');
  if (url.href.length > MAX_URL_CHARS) throw new Error(`The address is over ${MAX_URL_CHARS} characters long.`);
  return url;
}
