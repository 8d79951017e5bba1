import type { HookEvent } from '../../../plugin/settings.ts';
import { headOf, isObject, type JsonObject, oneLine, tryParseJson } from '../../../util/index.ts';
import { EVENTS } from './events.ts';

const MAX_TEXT = 10_000;
const NO_REASON = 'It gave no reason.';

/** What a hook of any type gave back, in a command's terms. */
export interface Output {
  status: number;
  stdout: string;
  stderr: string;
}

/** What a hook has decided, whichever form it used. */
export interface Answer {
  /** The reason for which it stops what is about to happen, or objects to what has. */
  block?: string;
  /** The reason for which the turn is to end. */
  halt?: string;
  permission?: 'allow' | 'ask';
  permissionReason?: string;
  /** For the model. */
  context?: string;
  /** For the user. */
  notices?: string[];
  input?: JsonObject;
  toolOutput?: unknown;
  /** The model is not to get the call's output, which the hook has not checked. */
  withholds?: boolean;
  /** An interrupt kept it from answering. */
  isCutShort?: boolean;
}

export const printed = (stdout: string): Output => ({ status: 0, stdout, stderr: '' });

/** Throws for a hook that has failed without deciding anything. */
export function answerIn({ status, stdout, stderr }: Output, event: HookEvent): Answer {
  const text = stdout.trim();
  const json = text.startsWith('{') ? tryParseJson(text) : undefined;
  if (status === 2) return withStatus2(json, capped(stderr), event);

  const answer = isObject(json) ? answerInJson(json, event) : undefined;
  if (status !== 0 && !(answer?.block ?? answer?.halt ?? answer?.permission))
    throw new Error(`it exited with status ${status}${stderr.trim() && `: ${oneLine(stderr, 300)}`}`);
  if (answer) return answer;
  if (EVENTS[event].tellsOutput) return { context: capped(text) };
  if (text.startsWith('{')) throw new Error('its output starts with { but is not JSON');
  return {};
}

/** Nothing that it printed can take that back. */
function withStatus2(json: unknown, stderr: string | undefined, event: HookEvent): Answer {
  let answer: Answer = {};
  try {
    if (isObject(json)) answer = answerInJson(json, event);
  } catch {
    // The status is answer enough.
  }
  const { exit2 } = EVENTS[event];
  if (exit2 === 'block') return { ...answer, block: stderr ?? answer.block ?? NO_REASON };
  if (exit2 === 'notice' && stderr) return { ...answer, notices: [...(answer.notices ?? []), stderr] };
  return { ...answer, permission: undefined };
}

function answerInJson(json: JsonObject, event: HookEvent): Answer {
  const specific = isObject(json.hookSpecificOutput) ? json.hookSpecificOutput : {};
  const { hookEventName = event } = specific;
  if (hookEventName !== event) throw new Error(`its output is for ${oneLine(String(hookEventName), 40)}`);
  const message = capped(json.systemMessage);
  const answer: Answer = {
    halt: json.continue === false ? (capped(json.stopReason) ?? NO_REASON) : undefined,
    block: json.decision === 'block' ? (capped(json.reason) ?? NO_REASON) : undefined,
    notices: message ? [message] : [],
    context: capped(specific.additionalContext),
    toolOutput: specific.updatedToolOutput ?? specific.updatedMCPToolOutput,
  };

  if (event === 'PreToolUse') {
    const reason = capped(specific.permissionDecisionReason) ?? capped(json.reason);
    return withPermission(answer, specific.permissionDecision ?? json.decision, reason, specific.updatedInput);
  }
  if (event === 'PermissionRequest' && isObject(specific.decision)) {
    const { behavior, message, updatedInput, interrupt } = specific.decision;
    if (behavior === 'deny' && interrupt === true) answer.halt ??= capped(message) ?? NO_REASON;
    return withPermission(answer, behavior, capped(message), updatedInput);
  }
  return answer;
}

function withPermission(answer: Answer, word: unknown, reason: string | undefined, input: unknown): Answer {
  if (word === 'deny' || word === 'block') return { ...answer, block: reason ?? NO_REASON };
  if (input != null && !isObject(input)) throw new Error('its updatedInput is not an object');
  const rewritten = { ...answer, permissionReason: reason, input: input ?? undefined };
  if (word === 'allow' || word === 'approve') return { ...rewritten, permission: 'allow' };
  if (word === 'ask' || word === 'defer') return { ...rewritten, permission: 'ask' };
  if (word != null) throw new Error(`its decision ${oneLine(JSON.stringify(word), 40)} is not allow, ask or deny`);
  return rewritten;
}

function capped(value: unknown): string | undefined {
  const text = typeof value === 'string' ? value.trim().toWellFormed() : '';
  return text.length > MAX_TEXT ? `${headOf(text, MAX_TEXT)}\n[The rest is cut.]` : text || undefined;
}

/** Several hooks' answers as one: texts add up, asking beats allowing, and of two replacements the later counts. */
export function combine(answers: readonly Answer[]): Answer {
  const joined = (key: 'block' | 'halt' | 'context'): string | undefined =>
    [...new Set(answers.flatMap((answer) => answer[key] ?? []))].join('\n') || undefined;
  const deciding =
    answers.find(({ permission }) => permission === 'ask') ?? answers.find(({ permission }) => permission);
  return {
    block: joined('block'),
    halt: joined('halt'),
    context: joined('context'),
    permission: deciding?.permission,
    permissionReason: deciding?.permissionReason,
    withholds: answers.some(({ withholds }) => withholds),
    input: answers.findLast(({ input }) => input)?.input,
    toolOutput: answers.findLast(({ toolOutput }) => toolOutput != null)?.toolOutput,
  };
}
