import { OUTCOME_UNKNOWN } from '../core/call.ts';
import type { Entry, Replacement } from '../core/events.ts';
import {
  type AssistantPart,
  type CallPart,
  callsOf,
  isBlank,
  isLegalCallId,
  isLegalToolName,
  type Message,
  newCallId,
  toContent,
} from '../core/messages.ts';
import { isObject } from '../util/index.ts';

/** Gives a call an id, a name and an input that every provider takes. The same call comes back if it had them. */
export function legalCall(call: CallPart, takenIds: Pick<ReadonlySet<string>, 'has'>): CallPart {
  let legal = call;
  if (!isLegalCallId(call.id ?? '') || takenIds.has(call.id)) legal = { ...legal, id: newCallId() };
  if (!isObject(call.input)) legal = { ...legal, input: {}, fault: 'Not run: the arguments were not a JSON object.' };
  if (!isLegalToolName(call.name ?? '')) {
    const name = (call.name ?? '').replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
    const problem = call.name
      ? `there is no tool named ${JSON.stringify(call.name.slice(0, 100))}`
      : 'the call names no tool';
    legal = { ...legal, name, fault: `Not run: ${problem}. Call one of the tools by its exact name.` };
  }
  return legal;
}

/**
 * The rewrite that would make `history` acceptable to every provider, or `undefined` when it already is:
 * it starts with the user, call ids are legal and unique, and each call has exactly one result, right after it.
 */
export function mend(history: readonly Entry[]): Replacement | undefined {
  if (isSound(history)) return undefined;
  const mended: Entry[] = [];
  const takenIds = new Set<string>();

  for (const [at, entry] of history.entries()) {
    const { seq, message } = entry;
    // A result is added with the reply that it answers. One that answers nothing is dropped.
    if (message.role === 'tool') continue;
    if (message.role === 'user') {
      mended.push(entry);
      continue;
    }
    if (mended.every((earlier) => earlier.message.content.every(isBlank))) {
      mended.push({
        seq,
        message: {
          role: 'user',
          content: [{ type: 'note', kind: 'history', text: 'The start of this conversation is missing.' }],
        },
      });
    }
    const content = message.content.map((part): AssistantPart => {
      if (part.type !== 'call') return part;
      const call = legalCall(part, takenIds);
      takenIds.add(call.id);
      return call;
    });
    const reply = content.every((part, index) => part === message.content[index]) ? message : { ...message, content };
    mended.push(reply === message ? entry : { seq, message: reply });
    mended.push(...resultsFor(callsOf(message), callsOf(reply), history, at));
  }

  const firstChange = mended.findIndex((entry, at) => entry !== history[at]);
  if (firstChange === -1 && mended.length === history.length) return undefined;
  return rewriteFrom(firstChange === -1 ? mended.length : firstChange, history, mended);
}

/** A quick look, since nearly every history needs nothing. */
function isSound(history: readonly Entry[]): boolean {
  const first = history[0]?.message;
  if (first?.role !== 'user' || first.content.every(isBlank)) return false;
  const [takenIds, open] = [new Set<string>(), new Set<string>()];
  for (const { message } of history) {
    if (message.role === 'tool' ? !open.delete(message.callId) : open.size > 0) return false;
    for (const part of message.content) {
      if (part.type !== 'call') continue;
      if (legalCall(part, takenIds) !== part) return false;
      takenIds.add(part.id);
      open.add(part.id);
    }
  }
  return open.size === 0;
}

/** One result for each call of the reply at `at`, from among those before the next reply. */
function resultsFor(before: CallPart[], after: CallPart[], history: readonly Entry[], at: number): Entry[] {
  const waiting = before.map((call, index) => ({ oldId: call.id, id: after[index]?.id ?? call.id }));
  const results: Entry[] = [];
  for (let next = at + 1; waiting.length > 0; next += 1) {
    const entry = history[next];
    if (!entry || entry.message.role === 'assistant') break;
    const { seq, message } = entry;
    if (message.role !== 'tool') continue;
    const index = waiting.findIndex(({ oldId }) => oldId === message.callId);
    const [call] = index === -1 ? [] : waiting.splice(index, 1);
    if (call) results.push(call.id === message.callId ? entry : { seq, message: { ...message, callId: call.id } });
  }
  const missing = waiting.map(
    ({ id }): Message => ({ role: 'tool', callId: id, content: toContent(OUTCOME_UNKNOWN), isError: true }),
  );
  return [...results, ...missing.map((message) => ({ seq: 0, message }))];
}

/** Replaces the tail from `start`, numbering it so that it sorts in the mended order. */
function rewriteFrom(start: number, history: readonly Entry[], mended: readonly Entry[]): Replacement {
  const lastSeq = history.at(-1)?.seq ?? 0;
  const from = history[start]?.seq ?? lastSeq + 1;
  // Entries before `start` may share its number, in which case the range takes them too.
  const shared = history.findIndex((entry) => entry.seq >= from);
  const kept = shared === -1 ? start : Math.min(start, shared);
  let seq = history[kept - 1]?.seq ?? 0;
  const insert = mended.slice(kept).map((entry) => {
    seq = Math.max(seq, entry.seq);
    return { seq, message: entry.message };
  });
  return { reason: 'mend', remove: from <= lastSeq ? [[from, lastSeq]] : [], insert };
}
