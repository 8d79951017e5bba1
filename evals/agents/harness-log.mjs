import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { countErrors } from '../tool-errors.mjs';

/** What a run did, by the one session log in its state folder. */
export function readLog(state) {
  const events = eventsIn(join(state, 'projects'));
  const spends = events.flatMap(({ spend }) => spend ?? []);
  const total = (pick) => spends.reduce((sum, spend) => sum + pick(spend), 0);
  const failures = events.filter(({ type, outcome }) => type === 'result' && ['failed', 'refused'].includes(outcome));
  return {
    steps: events.filter(({ type }) => type === 'assistant' || type === 'spend').length,
    capped: events.some(({ type, reason }) => type === 'turn_end' && reason === 'max_turns'),
    tokens: {
      input: total(({ usage }) => usage.input + usage.cacheWrite),
      cached: total(({ usage }) => usage.cacheRead),
      output: total(({ usage }) => usage.output),
    },
    costUsd: spends.some(({ costUsd }) => costUsd !== undefined) ? total(({ costUsd }) => costUsd ?? 0) : undefined,
    toolErrors: countErrors(failures.map(({ message }) => textOf(message))),
    conversation: events.flatMap(({ type, system, message }) => {
      if (type === 'epoch') return { role: 'system', text: system };
      return message ? { role: message.role, text: textOf(message) } : [];
    }),
  };
}

function eventsIn(folder) {
  const log = existsSync(folder) && readdirSync(folder, { recursive: true }).find((name) => name.endsWith('.jsonl'));
  // What follows the last line break is empty, or was torn by a kill.
  const lines = log ? readFileSync(join(folder, log), 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}

function textOf({ content }) {
  const shown = (part) => (part.type === 'call' ? `→ ${part.name} ${JSON.stringify(part.input)}` : part.text);
  return content.map(shown).join('\n');
}
