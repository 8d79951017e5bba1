// Sessions and answers to draw. Nearly every line differs from the rest, so that caches of text don't flatter a figure.
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { write } from '../../tests/support/endpoint/messages.mjs';

const FENCE = '```';

const section = (n) => `## Step ${n}

The **parser** in \`src/part${n}.ts\` reads each record *once* and hands it to [the queue](https://example.com/${n}), which keeps at most ${n} of them. When the queue is full the reader waits, so memory stays flat however large file ${n} is. 队列满了就等待 ✅

- Check that \`limit\` is above ${n}
- Keep the **order** of batch ${n}

${FENCE}ts
/** Reads batch ${n}, and drops
 *  the records that are empty. */
export async function read${n}(source: Source, limit = ${n}): Promise<string[]> {
  const records${n} = await source.take({ limit, label: \`batch-\${limit}\` });
  if (records${n}.length === 0) throw new Error('batch ${n} is empty');
  return records${n}.filter((record) => record.size > ${n}).map(String);
}
${FENCE}

| Case | Records | Result |
|---|--:|---|
| empty ${n} | 0 | an \`Error\` |
| full ${n} | ${n} | **kept** in order |

`;

/** About 800 characters and 25 rows a section. */
export const markdown = (sections, from = 0) => Array.from({ length: sections }, (_, n) => section(from + n)).join('');

/** Text as a fast model sends it: at `streamed`'s pace, about 2,000 characters a second. */
export const trickle = (text) => text.match(/.{1,20}/gsu);

/** A step of a script that sends these pieces of text, one every 10 ms. */
export function streamed(pieces) {
  const usage = { input: 100, output: 10, cacheRead: 0, cacheWrite: 0 };
  return { events: write({ text: '', calls: [], usage, pieces: () => pieces }), pauseMs: 10 };
}

const shortAnswer = (n) =>
  `The **limit** in \`part${n}.ts\` was off by one.\n\n${FENCE}ts\nconst last${n} = items[${n} - 1];\n${FENCE}\n\n- Case ${n} passes`;

/** Stores a session for `-c` to resume. The binary writes the first turn, and the rest are made after its pattern. */
export async function storeSession({ home, model, run }, messages) {
  model.add(shortAnswer(0));
  await run(['-p', 'Why does case 0 fail?']);
  const folder = join(home, '.harness-code/projects');
  const log = join(
    folder,
    readdirSync(folder, { recursive: true }).find((name) => name.endsWith('.jsonl')),
  );
  const events = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const [user, assistant, end] = ['user', 'assistant', 'turn_end'].map((wanted) =>
    events.findLast(({ type }) => type === wanted),
  );
  const saying = (event, text) => ({ ...event, message: { ...event.message, content: [{ type: 'text', text }] } });
  let { seq } = events.at(-1);
  const lines = Array.from({ length: messages / 2 - 1 }, (_, n) => n + 1)
    .flatMap((n) => [saying(user, `Why does case ${n} fail?`), saying(assistant, shortAnswer(n)), end])
    .map((event) => `${JSON.stringify({ ...event, seq: ++seq })}\n`);
  appendFileSync(log, lines.join(''));
}
