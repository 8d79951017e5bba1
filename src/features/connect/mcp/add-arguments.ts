// The arguments of `mcp add`, `add-json` and `remove`, in Claude Code's syntax.
import { isObject, type JsonObject, oneLine, own, tryParseJson, UsageError } from '../../../util/index.ts';

export const OWN_SCOPES = ['local', 'project', 'user'] as const;
export type OwnScope = (typeof OWN_SCOPES)[number];

/** Servers that can be added by name alone. */
export const RECIPES: Record<string, JsonObject> = {
  playwright: { type: 'stdio', command: 'npx', args: ['-y', '@playwright/mcp@latest'] },
};

const SHORT: Record<string, string> = { '-s': '--scope', '-t': '--transport', '-e': '--env', '-H': '--header' };
const VALUED = [...Object.values(SHORT), '--client-id', '--callback-port'];
const SWITCHES = ['--client-secret', '--always-load'];
/** These take every following word of their form. */
const PAIRS: Record<string, RegExp> = { '--env': /^([A-Za-z_]\w*)=(.*)$/s, '--header': /^([\w-]+):(?!\/\/)\s*(.*)$/s };

export interface Parsed {
  name: string | undefined;
  scope: OwnScope | undefined;
  /** What follows the name. */
  rest: string[];
  flags: Map<string, string[]>;
}

export function parseArguments(given: readonly string[]): Parsed {
  const [queue, words, flags] = [[...given], [] as string[], new Map<string, string[]>()];
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    const [, typed = '', inline] = /^(--?[\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
    const flag = own(SHORT, typed) ?? typed;
    if (word === '--') words.push(...queue.splice(0));
    else if (SWITCHES.includes(flag)) flags.set(flag, []);
    else if (VALUED.includes(flag)) {
      const value = inline ?? queue.shift();
      if (value === undefined) throw new UsageError(`${typed} needs a value.`);
      const values = [...(flags.get(flag) ?? []), value];
      while (own(PAIRS, flag)?.test(queue[0] ?? '')) values.push(queue.shift() ?? '');
      flags.set(flag, values);
    } else if (flag) throw new UsageError(`There is no flag ${oneLine(typed, 40)}. A server's own flags go after --.`);
    else words.push(word);
  }
  const asked = flags.get('--scope')?.at(-1);
  const scope = OWN_SCOPES.find((name) => name === asked);
  if (asked !== undefined && !scope) throw new UsageError(`--scope must be one of ${OWN_SCOPES.join(', ')}.`);
  return { name: words[0], scope, rest: words.slice(1), flags };
}

export function entryFromJson({ rest }: Parsed): JsonObject {
  const entry = tryParseJson(rest.join(' '));
  if (!isObject(entry)) throw new UsageError(`Give the entry as JSON in quotes: add-json NAME '{"command": "…"}'`);
  return entry;
}

export function entryFromFlags({ name = '', rest: [target, ...args], flags }: Parsed): JsonObject {
  const last = (flag: string): string | undefined => flags.get(flag)?.at(-1);
  const pairs = (flag: string, form: string): JsonObject | undefined => {
    const matches = flags.get(flag)?.map((text) => own(PAIRS, flag)?.exec(text));
    if (matches?.some((match) => !match)) throw new UsageError(`${flag} takes ${form}.`);
    return matches && Object.fromEntries(matches.map((match) => [match?.[1], match?.[2]]));
  };
  const [env, headers] = [pairs('--env', 'NAME=value'), pairs('--header', '"Name: value"')];
  const alwaysLoad = flags.has('--always-load') || undefined;
  const type = last('--transport') ?? (/^https?:/i.test(target ?? '') ? 'http' : 'stdio');
  if (target === undefined) {
    const recipe = own(RECIPES, name);
    if (!recipe)
      throw new UsageError(`Give a command or an address after the name. Ready-made: ${Object.keys(RECIPES)}.`);
    return { ...recipe, env, alwaysLoad };
  }
  if (type === 'stdio') {
    if (headers) throw new UsageError('--header is for http and sse servers. Use --env.');
    return { type, command: target, args, env, alwaysLoad };
  }
  if (env || args.length > 0)
    throw new UsageError('A remote server takes one address, and --header in place of --env.');
  const oauth = {
    clientId: last('--client-id'),
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is filled in when the server connects
    clientSecret: flags.has('--client-secret') ? '${MCP_CLIENT_SECRET}' : undefined,
    callbackPort: Number(last('--callback-port')) || undefined,
  };
  return { type, url: target, headers, oauth: Object.values(oauth).some(Boolean) ? oauth : undefined, alwaysLoad };
}
