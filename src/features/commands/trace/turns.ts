import { promptTokens, type Spend, totalSpend } from '../../../plugin/index.ts';
import { formatTokens } from '../../../util/index.ts';
import type { Trace, Turn } from './data.ts';
import type { LoggedStep } from './steps.ts';
import { amount, costText, counted, duration, grouped, joined } from './wording.ts';

/** A turn's length is measured a moment before its ending gets its time. */
const SLACK_MS = 5;

const isInput = ({ event }: LoggedStep): boolean => event.type === 'user';
/** A note by itself, as after a command that the user ran, starts no turn. */
const isPrompt = ({ event }: LoggedStep): boolean =>
  event.type === 'user' && event.message.content.some(({ type }) => type !== 'note');
const isEnding = ({ event }: LoggedStep): boolean => event.type === 'turn_end';
const isRequest = ({ event }: LoggedStep): boolean => event.type === 'assistant';
const isCall = ({ step }: LoggedStep): boolean => step.lane === 'tool';
const timeOf = (logged: readonly LoggedStep[]): number => logged.reduce((sum, { step }) => sum + step.ms, 0);
const spendsOf = (logged: readonly LoggedStep[]): Spend[] =>
  logged.flatMap(({ event }) => ((event.type === 'assistant' || event.type === 'spend') && event.spend) || []);

/**
 * The log marks only the end of a turn, with its length. What lies before that happened between turns, or belongs to a
 * turn that a crash cut short.
 */
export function turnsOf(logged: readonly LoggedStep[]): Turn[] {
  const groups: LoggedStep[][] = [];
  let open: LoggedStep[] = [];
  for (const entry of logged) {
    const { event, step } = entry;
    open.push(entry);
    if (event.type !== 'turn_end') continue;
    const began = step.time - amount(event.ms) - SLACK_MS;
    const first = open.findIndex((other) => other.step.time + other.step.ms >= began);
    const lastInput = open.findLastIndex(isInput);
    const cut = lastInput === -1 ? first : Math.min(first, lastInput);
    groups.push(...unended(open.slice(0, cut)), open.slice(cut));
    open = [];
  }
  let count = 0;
  return [...groups, ...unended(open)]
    .filter((group) => group.length > 0)
    .map((group) => turnOf(group, group.some((one) => isPrompt(one) || isRequest(one)) ? ++count : undefined));
}

/** Parts what came between turns from a turn that has no ending. */
function unended(group: LoggedStep[]): LoggedStep[][] {
  const start = group.findIndex((one) => isPrompt(one) || one.event.type === 'epoch');
  return start === -1 ? [group] : [group.slice(0, start), group.slice(start)];
}

function turnOf(group: readonly LoggedStep[], number: number | undefined): Turn {
  const steps = group.map(({ step }) => step);
  const ending = group.find(isEnding);
  const [requests, calls] = [group.filter(isRequest).length, group.filter(isCall).length];
  const names = [...new Set(steps.map(({ name }) => name))].join(', ');
  return {
    number,
    title: number ? (group.find(isInput)?.step.summary ?? 'No prompt') : `Between turns: ${names}`,
    figures: joined(
      requests > 0 && counted(requests, 'request'),
      calls > 0 && counted(calls, 'call'),
      costText(totalSpend(spendsOf(group)).costUsd),
      ending?.event.type === 'turn_end' && duration(amount(ending.event.ms)),
    ),
    problem: number ? (ending ? ending.step.problem : 'unfinished') : undefined,
    steps,
  };
}

export function totalsOf(logged: readonly LoggedStep[], turns: readonly Turn[]): Trace['totals'] {
  const [requests, calls, spends] = [logged.filter(isRequest), logged.filter(isCall), spendsOf(logged)];
  const { usage, costUsd } = totalSpend(spends);
  const waits = requests.flatMap(({ step }) => step.firstMs ?? []).sort((a, b) => a - b);
  const median = waits[Math.floor(waits.length / 2)];
  const troubled = calls.filter(({ step }) => step.problem).length;
  const unfinished = turns.filter(({ problem }) => problem).length;
  const unpriced = spends.filter((spend) => spend.costUsd === undefined).length;
  const tokens = (count: number): string => formatTokens(amount(count));
  return [
    [
      'Turns',
      grouped(turns.filter(({ number }) => number).length),
      unfinished ? `${grouped(unfinished)} not done` : '',
    ],
    ['Requests', grouped(requests.length), `${duration(timeOf(requests))} in all`],
    ['First token', median === undefined ? 'unknown' : duration(median), 'median'],
    ['Calls', grouped(calls.length), joined(duration(timeOf(calls)), troubled > 0 && `${grouped(troubled)} not ok`)],
    [
      'Tokens in',
      tokens(promptTokens(usage)),
      `cache: ${tokens(usage.cacheRead)} read, ${tokens(usage.cacheWrite)} written`,
    ],
    ['Tokens out', tokens(usage.output), ''],
    ['Cost', costText(costUsd) ?? 'unknown', unpriced ? `no price for ${counted(unpriced, 'request')}` : ''],
  ];
}
