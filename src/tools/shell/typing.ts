import type { Action } from '../../core/action.ts';
import type { Context } from '../../core/context.ts';
import { spellHidden } from '../../util/index.ts';
import { taskNamed } from '../tasks.ts';
import { jobsOf } from './jobs.ts';
import { maxOutputBytes, SCREEN_WAIT_MS } from './limits.ts';

/** As a terminal echoes them: `^C` for Ctrl+C. */
const spelt = (keys: string): string =>
  spellHidden(keys, (key) => {
    const code = key.codePointAt(0) ?? 0;
    return code < 0x80 ? `^${String.fromCharCode(code ^ 0x40)}` : `\\u{${code.toString(16)}}`;
  });

export async function prepareTyping(id: string, text: string, context: Context): Promise<Action> {
  taskNamed(id, context);
  const job = jobsOf(context).get(id);
  const terminal = job?.terminal;
  if (!job || !terminal) throw new Error(`${id} has no terminal. Only what Bash started with tty takes input.`);
  if (!(await job.isRunning())) throw new Error(`Not typed: ${id} has ended. TaskOutput gives its last output.`);
  const line = terminal.line.describe(text, job.child.terminal?.processes());
  const { isConfined, canWriteGit } = job;
  return {
    summary: `${id} ${spelt(text).replaceAll('\n', '⏎')}`,
    // Subagents and later sessions have a job of this id too.
    subject: `${id}@${context.sessionId}`,
    effects: [{ kind: 'input', job: id, startedBy: job.command, isConfined, canWriteGit, ...line }],
    preview: { kind: 'text', text: `${id} · ${spelt(job.label)}\n${spelt(line.text).trimEnd()}`, tones: ['muted'] },
    async run({ signal }) {
      terminal.type(text);
      await terminal.settle(SCREEN_WAIT_MS, signal);
      return { content: await job.read(), maxBytes: maxOutputBytes(context) };
    },
  };
}
