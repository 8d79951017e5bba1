// Turns a log's events into the rows of the timeline.
import {
  type CallItem,
  callsOf,
  type LoggedEvent,
  promptTokens,
  type Spend,
  Transcript,
  type UserPart,
  viewText,
} from '../../../plugin/index.ts';
import { formatTokens, oneLine } from '../../../util/index.ts';
import type { Fact, Step } from './data.ts';
import { amount, contentText, costText, counted, duration, factsOf, inputText, joined, spendFacts } from './wording.ts';

type EventOf<Type extends LoggedEvent['type']> = Extract<LoggedEvent, { type: Type }>;
type Draft = Pick<Step, 'lane' | 'name' | 'summary'> & Partial<Step>;

/** A step, with the event that began it. */
export interface LoggedStep {
  event: LoggedEvent;
  step: Step;
}

const SUMMARY_LENGTH = 160;
const REWRITES = new Map([
  ['compact', ['Compaction', 'Older turns were summarised']],
  ['clear', ['Compaction', 'Old tool results were cleared']],
  ['undo', ['Undo', 'Turns were taken back']],
  ['redo', ['Redo', 'Turns were brought back']],
]);

/** In the order of the log. A call and its result make one step. */
export function stepsOf(events: readonly LoggedEvent[]): LoggedStep[] {
  const logged: LoggedStep[] = [];
  const calls = new Map(
    Transcript.of(events).items.flatMap((item) => (item.kind === 'call' ? [[item.seq, item]] : [])),
  );
  let time = amount(events.find((event) => amount(event.time))?.time);

  const add = (event: LoggedEvent, draft: Draft): void => {
    const { ms = 0, name, summary } = draft;
    const step: Step = { time: draft.lane === 'tool' ? time : time - ms, ms, x: 0, facts: [], texts: [], ...draft };
    step.name = oneLine(String(name), SUMMARY_LENGTH);
    step.summary = oneLine(String(summary ?? ''), SUMMARY_LENGTH);
    logged.push({ event, step });
  };

  for (const event of events) {
    // The clock may have been set back.
    time = Math.max(time, amount(event.time));
    const item = calls.get(event.seq);
    const draft = item ? call(item) : draftOf(event);
    if (draft) add(event, draft);
  }
  return logged;
}

function draftOf(event: LoggedEvent): Draft | undefined {
  switch (event.type) {
    case 'user':
      return input(event.message.content);
    case 'assistant':
      return request(event);
    case 'spend':
      return {
        lane: 'model',
        name: 'Side request',
        summary: event.spend.model,
        figures: spendFigures(event.spend),
        facts: spendFacts(event.spend),
      };
    case 'replace':
      return rewrite(event);
    case 'turn_end':
      return {
        lane: 'session',
        name: 'Turn ended',
        summary: joined(event.reason, event.error),
        problem: event.reason === 'done' ? undefined : event.reason,
        facts: factsOf({ Ending: event.reason, 'Whole turn': duration(amount(event.ms)) }),
        texts: factsOf({ Error: event.error }),
      };
    case 'epoch':
      return {
        lane: 'session',
        name: 'Setup',
        summary: joined(event.model, counted(event.tools.length, 'tool')),
        texts: factsOf({ Tools: event.tools.map(({ name }) => name).join(', '), 'System prompt': event.system }),
      };
    case 'mode':
      return { lane: 'session', name: 'Mode', summary: event.mode ?? 'as in the settings' };
    case 'effort':
      return { lane: 'session', name: 'Effort', summary: event.effort ?? 'as in the settings' };
    default:
      return undefined;
  }
}

const notesOf = (parts: readonly UserPart[]): Fact[] =>
  parts.flatMap((part): Fact[] => (part.type === 'note' ? [[`Note: ${part.kind}`, part.text]] : []));

function input(parts: readonly UserPart[]): Draft {
  const text = contentText(parts);
  const notes = notesOf(parts);
  return {
    lane: 'input',
    name: text ? 'Prompt' : 'Note',
    summary: text || (notes[0]?.[1] ?? ''),
    texts: [...factsOf({ Prompt: text }), ...notes],
  };
}

function spendFigures({ usage, costUsd }: Spend): string {
  const [sent, received] = [promptTokens(usage), usage.output].map((count) => formatTokens(amount(count)));
  return joined(`${sent} → ${received}`, costText(costUsd));
}

function request({ message, stop, spend, ms, firstMs }: EventOf<'assistant'>): Draft {
  const text = contentText(message.content);
  const calls = callsOf(message)
    .map(({ name }) => name)
    .join(', ');
  const reasoning = message.content.flatMap((part) => (part.type === 'reasoning' ? part.text : [])).join('\n\n');
  const first = firstMs === undefined ? undefined : amount(firstMs);
  return {
    lane: 'model',
    name: 'Request',
    summary: text || (calls && `Calls ${calls}`),
    ms: amount(ms),
    firstMs: first,
    figures: joined(spend && spendFigures(spend), ms !== undefined && duration(amount(ms))),
    problem: ['interrupted', 'length', 'refusal'].includes(stop) ? stop : undefined,
    facts: [
      ...factsOf({
        'First token': first !== undefined && duration(first),
        Duration: ms !== undefined && duration(amount(ms)),
        Stop: stop,
      }),
      ...(spend ? spendFacts(spend) : []),
    ],
    texts: factsOf({ Reasoning: reasoning, Reply: text, Calls: calls }),
  };
}

function call({ tool, summary, input, decision, status, result, ms }: CallItem): Draft {
  const figures = result && duration(amount(ms));
  return {
    lane: 'tool',
    name: tool,
    summary: decision ? summary : inputText(input),
    ms: amount(ms),
    figures,
    problem: !result ? 'no result' : status === 'ok' ? undefined : status,
    facts: factsOf({
      Outcome: result?.outcome,
      Duration: figures,
      Confined: decision?.allowed && (decision.confined ? 'yes' : 'no'),
      [decision?.allowed ? 'Allowed because' : 'Refused because']: decision?.reason,
    }),
    texts: factsOf({
      Input: inputText(input),
      Result: contentText(result?.message.content ?? []),
      Diff: result?.view?.kind === 'diff' && viewText(result.view),
    }),
  };
}

function rewrite({ reason, insert }: EventOf<'replace'>): Draft {
  const [name = 'Rewrite', summary = reason] = REWRITES.get(reason) ?? [];
  const put = reason === 'compact' ? insert[0]?.message : undefined;
  return {
    lane: 'session',
    name,
    summary,
    texts: put?.role === 'user' ? [...factsOf({ Summary: contentText(put.content) }), ...notesOf(put.content)] : [],
  };
}
