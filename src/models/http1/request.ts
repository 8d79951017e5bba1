import { ModelError } from '../../core/model.ts';

const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

/** The start of a request. Of headers with one name in any case the last counts, and an `undefined` one is left out. */
export function requestHead(method: string, target: string, headers: Record<string, string | undefined>): Buffer {
  const lines = new Map<string, string>();
  for (const [name, value] of Object.entries(headers)) {
    if (value === undefined) continue;
    if (!NAME.test(name) || !VALUE.test(value))
      throw new ModelError('rejected', `The header "${name}" holds a character that HTTP does not allow.`);
    lines.set(name.toLowerCase(), `${name}: ${value}\r\n`);
  }
  return Buffer.from(`${method} ${target} HTTP/1.1\r\n${[...lines.values()].join('')}\r\n`, 'latin1');
}

/** The header's value for a name and password in an address. */
export function basicAuthorization({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  const pair = `${username}:${password}`.replace(/%[\da-f]{2}/gi, (code) =>
    String.fromCharCode(Number.parseInt(code.slice(1), 16)),
  );
  return `Basic ${btoa(pair)}`;
}
