import { isObject, type JsonObject, oneLine, tailOf, tryParseJson } from '../../../util/index.ts';
import { type Output, printed } from './answer.ts';
import { HOOK_AGENT } from './events.ts';
import type { Action, Run } from './hook.ts';
import system from './judge.md';

const AGENT_TOOLS = ['Read', 'Glob', 'Grep', 'Bash'];
const AGENT_MAX_TURNS = 50;
const MAX_VERDICT_CHARS = 4000;

type Judging = Extract<Action, { prompt: string }>;

/** Has a model decide: at once, or as an agent that can look around first. */
export async function judge(action: Judging, run: Run): Promise<Output> {
  const event = JSON.stringify(run.input);
  const prompt = action.prompt.includes('$ARGUMENTS')
    ? action.prompt.replaceAll('$ARGUMENTS', () => event)
    : `${action.prompt}\n\nThe event: ${event}`;
  const reply = await ask({ ...action, prompt }, run);
  const verdict = lastObjectIn(reply) ?? {};
  if (verdict.ok === true || verdict.decision === 'approve') return printed('');
  if (verdict.ok === false || verdict.decision === 'block')
    return printed(JSON.stringify({ decision: 'block', reason: verdict.reason }));
  throw new Error(`the model gave no verdict: ${oneLine(reply, 100)}`);
}

async function ask({ type, prompt, model }: Judging, { context, signal }: Run): Promise<string> {
  if (type === 'prompt') return context.complete({ system, prompt, model, signal });
  const { text, error } = await context.spawn({
    type: HOOK_AGENT,
    prompt,
    model,
    signal,
    systemPrompt: `${system}\nUse your tools first to find out what you need, and change nothing.`,
    tools: AGENT_TOOLS,
    maxTurns: AGENT_MAX_TURNS,
  });
  if (error) throw new Error(error);
  return text;
}

/** Models put words and fences around it. */
function lastObjectIn(reply: string): JsonObject | undefined {
  const text = tailOf(reply.slice(0, reply.lastIndexOf('}') + 1), MAX_VERDICT_CHARS);
  return Array.from(text.matchAll(/\{/g), ({ index }) => tryParseJson(text.slice(index))).find(isObject);
}
