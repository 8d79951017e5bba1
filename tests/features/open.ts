import { createSession } from 'harness-code';
import { onTestFinished } from 'vitest';

/** A session in a `project`, closed after the test, with the warnings that it has given. */
export async function open(p, options = {}) {
  const warnings = [];
  const onEvent = (event) => event.type === 'warning' && warnings.push(event.text);
  const session = await createSession({ ...p.options, onEvent, ...options });
  onTestFinished(() => session.close());
  return { ...session, warnings };
}

/** All that a request says, apart from its system prompt and tools. */
export const textIn = (request) => request.turns.map(({ text }) => text).join('\n');
