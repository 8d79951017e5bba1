import type { Context } from '../core/context.ts';
import type { Decision, Intent } from '../core/gate.ts';
import { textOf } from '../core/messages.ts';
import { hashOf, headOf, messageOf, oneLine, tailOf } from '../util/index.ts';
import system from './auto.md';

const TIMEOUT_MS = 30_000;
const MAX_REQUEST_CHARS = 6000;
/** A longer action is refused, since the model must not judge only a part of it. */
const MAX_ACTION_CHARS = 20_000;

/** The model's answer: one line that starts with yes or no. A condition after a comma makes it unclear. */
const VERDICT =
  /^[\s"*]*(yes|no)["*]*(?:\s*(?:[:.]|,(?!.*\b(?:but|if|unless|though|however|provided)\b))\s*(.*)|\s*)$/i;

const verdicts = (): Map<string, Decision> => new Map();

const endsOf = (text: string, length: number): string =>
  text.length > length ? `${headOf(text, length / 2)} […] ${tailOf(text, length / 2)}` : text;

/** What the user typed, even where a summary now stands for it. What they piped in is data. */
function typedIn(context: Context): string {
  const history = context.history();
  const start = history[0]?.seq ?? 0;
  const summarised = context.log.events().flatMap((event) => (event.type === 'user' && event.seq < start ? event : []));
  const typed = [...summarised, ...history].flatMap(({ message }) =>
    message.role === 'user'
      ? textOf(message.content.filter((part) => part.type === 'text' && !part.isPiped)) || []
      : [],
  );
  return endsOf(typed.map((text) => endsOf(text, MAX_REQUEST_CHARS / 2)).join('\n---\n'), MAX_REQUEST_CHARS);
}

/** Asks the small model. It sees what the user typed and the action, and nothing that a tool has returned. */
export async function judgeAutomatically(
  { tool, input, effects }: Intent,
  concern: string,
  context: Context,
): Promise<Decision> {
  const requests = typedIn(context);
  // The `sandbox` field only says what the command asks for, so the judge must not rely on it.
  const declared = effects.map((effect) => ({ ...effect, sandbox: undefined }));
  const action = JSON.stringify({ tool, input, project: context.cwd, effects: declared, concern });
  if (action.length > MAX_ACTION_CHARS)
    return { allowed: false, reason: `${concern}, and it is too long for the small model to judge` };

  const key = hashOf(requests + action);
  const known = context.once(verdicts).get(key);
  if (known) return known;
  const prompt = `The user's requests, the latest last:\n${JSON.stringify(requests)}\n\nThe action:\n${action}`;
  const asking = context.complete({ system, prompt, maxOutputTokens: 2000, timeoutMs: TIMEOUT_MS });
  const answer = await asking.catch((error: unknown) => new Error(messageOf(error)));
  if (answer instanceof Error)
    return {
      allowed: false,
      reason: `${concern}, and the small model could not judge it (${oneLine(answer.message)})`,
    };

  const [, word, why = ''] = VERDICT.exec(answer.trim()) ?? [];
  if (!word) return { allowed: false, reason: `${concern}, and the small model gave no clear answer` };
  const allowed = word.toLowerCase() === 'yes';
  const decision = {
    allowed,
    reason: `the small model ${allowed ? 'allowed' : 'refused'} it${why && `: ${oneLine(why).replace(/\.$/, '')}`}`,
  };
  context.once(verdicts).set(key, decision);
  return decision;
}
