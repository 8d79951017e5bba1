import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { type Questions, viewText } from '../../service/client.ts';
import { sanitize } from '../../util/index.ts';

/** Questions put a line at a time, on standard error. The end of input dismisses one. */
export const lineQuestions: Questions = {
  async select(title, choices, signal) {
    const rows = choices.map(({ label, detail = '' }, at) => [`  ${at + 1}.`, label, detail]);
    process.stderr.write(`${sanitize(viewText({ kind: 'table', title, rows }))}\n`);
    for (;;) {
      const answer = (await readLine('Its number: ', signal))?.trim();
      if (!answer) return undefined;
      const choice = choices[Number(answer) - 1] ?? choices.find(({ label }) => label === answer);
      if (choice) return choice.value;
    }
  },
  async confirm(question, signal) {
    const answer = await readLine(`${question} [y/N] `, signal);
    return answer === undefined ? undefined : /^y(?:es)?$/i.test(answer.trim());
  },
  async input(title, { initial, secret }, signal) {
    const answer = await readLine(`${title}${initial ? ` [${initial}]` : ''}: `, signal, secret);
    return answer === '' ? (initial ?? '') : answer;
  },
};

/** For a script. A secret is the first line of standard input, and every other question is dismissed. */
export const pipedQuestions: Questions = {
  isUnattended: true,
  select: async () => undefined,
  confirm: async () => undefined,
  async input(_title, { secret }, signal) {
    if (!secret || process.stdin.readableEnded) return undefined;
    const lines = createInterface({ input: process.stdin, signal });
    return new Promise<string | undefined>((resolve) => {
      lines.once('line', resolve).once('close', () => resolve(undefined));
    }).finally(() => lines.close());
  },
};

function readLine(prompt: string, signal: AbortSignal, isSecret = false): Promise<string | undefined> {
  const silent = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({
    input: process.stdin,
    output: isSecret ? silent : process.stderr,
    terminal: true,
    signal,
  });
  // In raw mode the terminal sends no signal itself.
  lines.once('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  if (isSecret) process.stderr.write(sanitize(prompt));
  return new Promise<string | undefined>((resolve) => {
    lines.once('close', () => resolve(undefined)).question(sanitize(prompt), resolve);
  }).then((answer) => {
    lines.close();
    if (isSecret || answer === undefined) process.stderr.write('\n');
    return answer;
  });
}
