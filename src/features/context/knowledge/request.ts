// Reads what follows `/knowledge`.
import { didYouMean, oneLine, own, splitWords, UsageError } from '../../../util/index.ts';
import type { Scope } from './places.ts';
import { DEFAULT_LIMIT, MODES, type Query } from './search.ts';

const MAX_LIMIT = 100;
const FLAGS = {
  ingest: ['--global', '--graph'],
  search: ['--global', '--json', '--mode', '--limit'],
  list: ['--global'],
  delete: ['--global'],
  stats: ['--global'],
  help: [],
} satisfies Record<string, string[]>;

export interface Request extends Omit<Query, 'text'> {
  verb: keyof typeof FLAGS;
  words: string[];
  /** Only when it was asked for. */
  scope?: Scope;
  wantsGraph?: boolean;
  wantsJson?: boolean;
}

export function requestIn(args: string, argv?: readonly string[]): Request {
  const all = argv?.slice() ?? wordsIn(args);
  const verbAt = all.findIndex((word) => !word.startsWith('--'));
  const [verb = 'list'] = verbAt === -1 ? [] : all.splice(verbAt, 1);
  const flags = own<string[]>(FLAGS, verb);
  if (!flags)
    throw new UsageError(
      `There is no "knowledge ${oneLine(verb, 40)}".${didYouMean(verb, Object.keys(FLAGS)) || ' See "knowledge help".'}`,
    );
  const request: Request = { verb: verb as Request['verb'], words: [], limit: DEFAULT_LIMIT };
  const rest = all.values();
  for (const word of rest) {
    const [flag = '', inline] = word.split(/=(.*)/s);
    if (word === '--') request.words.push(...rest);
    // A question may well be about some program's flag.
    else if (!flags.includes(flag) && (verb === 'search' || !word.startsWith('--'))) request.words.push(word);
    else if (!flags.includes(flag))
      throw new UsageError(`"knowledge ${verb}" has no ${oneLine(flag, 40)}. See "knowledge help".`);
    else if (flag === '--mode') request.mode = modeIn(inline ?? rest.next().value);
    else if (flag === '--limit') request.limit = limitIn(inline ?? rest.next().value);
    else if (inline !== undefined) throw new UsageError(`${flag} takes no value.`);
    else if (flag === '--global') request.scope = 'global';
    else if (flag === '--graph') request.wantsGraph = true;
    else request.wantsJson = true;
  }
  return request;
}

/** The apostrophe in a typed question opens no quotation. */
function wordsIn(args: string): string[] {
  const isQuestion = /^(?:--\S+\s+)*search\s/.test(args);
  const spaced = (): string[] => args.trim().split(/\s+/);
  if (isQuestion && /\p{L}'\p{L}/u.test(args)) return spaced();
  try {
    return splitWords(args);
  } catch (error) {
    if (isQuestion) return spaced();
    throw error;
  }
}

function modeIn(word: string | undefined): Query['mode'] {
  const mode = MODES.find((one) => one === word);
  if (!mode) throw new UsageError('--mode takes keyword, fused or graph.');
  return mode;
}

function limitIn(word: string | undefined): number {
  const limit = Number(word);
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT)
    throw new UsageError(`--limit takes a number from 1 to ${MAX_LIMIT}.`);
  return limit;
}
