// A goal or a prompt is prose, not shell words: only the options are taken out of it.
import { UsageError } from '../../../util/index.ts';
import { type Amounts, HIGHEST_LIMITS } from './limits.ts';

export interface Order {
  text: string;
  /** Empty when it is to be removed. */
  check?: string;
  limits: Partial<Amounts>;
}

/** Where quotes are made curly, two hyphens are often made a dash. */
const OPTION = /(?<=^|\s)(?:--|[—–])(verify|turns|tokens|time)(?:=|\s+|$)/;
const QUOTES = ['"“”„', "'‘’"];
const UNITS: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000 };

/** A guess at a command, which would cost turn after turn if it were taken for the task. */
export const isOnlyControl = (text: string): boolean =>
  /^(?:stop|cancel|clear|end|off|on|pause|resume|status|show|list|help|--help|-h)$/i.test(text);

export function parseOrder(args: string): Order {
  const order: Order = { text: '', limits: {} };
  const prose: string[] = [];
  let rest = args;
  for (let found = OPTION.exec(rest); found; found = OPTION.exec(rest)) {
    const [option, name = ''] = found;
    prose.push(rest.slice(0, found.index));
    rest = rest.slice(found.index + option.length);
    if (name === 'verify') {
      if (order.check !== undefined) throw new UsageError('Give --verify once. Join several commands with &&.');
      [order.check, rest] = takeQuoted(rest);
    } else {
      const [value = ''] = /^\S*/.exec(rest) ?? [];
      Object.assign(order.limits, parseLimit(name, value));
      rest = rest.slice(value.length);
    }
  }
  order.text = [...prose, rest].flatMap((piece) => piece.trim() || []).join(' ');
  return order;
}

/** The command, and what follows it. Quotes of the same kind may nest in it, or be escaped. */
function takeQuoted(text: string): [command: string, rest: string] {
  const marks = QUOTES.find((kind) => kind.includes(text[0] ?? ' '));
  if (!marks) {
    throw new UsageError(
      'Put the command in quotes, as in --verify "npm test". If you meant the word, write `--verify` in backticks.',
    );
  }
  let depth = 0;
  for (let at = 1; at < text.length; at += 1) {
    if (text[at] === '\\') at += 1;
    else if (marks.includes(text[at] ?? '')) {
      const endsWord = /^[.,;]?(?:\s|$)/.test(text.slice(at + 1, at + 3));
      if (endsWord && depth === 0) return [straightened(text.slice(1, at), text[0] ?? ''), text.slice(at + 1)];
      if (depth > 0) depth -= 1;
      else if (!/\p{L}['’]\p{L}/u.test(text.slice(at - 1, at + 2))) depth += 1;
    }
  }
  throw new UsageError('The quotes after --verify are not closed. Write a lone quote in the command as \\".');
}

/** Whatever curled the outer quotes has curled the inner ones too. */
function straightened(command: string, opening: string): string {
  const straight = `"'`.includes(opening) ? command : command.replace(/[“”„]/g, '"').replace(/[‘’]/g, "'");
  return (
    opening === '"' ? straight.replace(/\\(.)/gs, (pair, next) => (next === '"' ? next : pair)) : straight
  ).trim();
}

export function parseDuration(text: string): number | undefined {
  if (!/^(?:\d+(?:\.\d+)?[hms])+$/.test(text)) return undefined;
  const parts = Array.from(text.matchAll(/([\d.]+)(.)/g), ([, count, unit = '']) => Number(count) * (UNITS[unit] ?? 0));
  return parts.reduce((sum, ms) => sum + ms);
}

export function parseLimit(name: string, value: string, label = `--${name}`): Partial<Amounts> {
  const within = (key: keyof Amounts, amount: number | undefined, wanted: string): Partial<Amounts> => {
    if (amount !== undefined && amount >= 1 && amount <= HIGHEST_LIMITS[key]) return { [key]: Math.round(amount) };
    throw new UsageError(`${label} must be ${wanted}${value && `, not ${value}`}.`);
  };
  if (name === 'time') return within('ms', parseDuration(value), 'a time such as 90s, 30m or 1h30m, up to 168h');
  if (name === 'turns')
    return within('turns', /^\d+$/.test(value) ? Number(value) : 0, `a number from 1 to ${HIGHEST_LIMITS.turns}`);
  const [, count, unit = ''] = /^(\d+(?:\.\d+)?)([km]?)$/.exec(value.toLowerCase()) ?? [];
  return within('tokens', Number(count) * ({ k: 1e3, m: 1e6 }[unit] ?? 1), 'a number such as 500k or 2m');
}
