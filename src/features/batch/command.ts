import { parseArgs } from 'node:util';
import { agentsOf } from '../../core/agents.ts';
import { boundTo } from '../../core/bound.ts';
import { messageOf, UsageError } from '../../core/errors.ts';
import type { Ending } from '../../core/events.ts';
import type { Context } from '../../core/extension.ts';
import { textOf, toContent } from '../../core/messages.ts';
import { oneLine } from '../../core/text.ts';
import { joinWords, splitWords } from '../../core/words.ts';
import { fitOutput } from '../../tools/fit-output.ts';
import help from './help.md';
import { type Batch, batchToResume, remaining } from './ledger.ts';
import { isModeOn, setMode } from './mode.ts';
import { type BatchInput, checkInput, planBatch } from './plan.ts';
import { reportOf, summaryOf } from './report.ts';
import { runBatch } from './run.ts';

const MAX_JOBS = 128;
const CURLY_PROMPT = /^[“„](.*?\{item\}.*?)[”“](?=\s|$)/s;

export async function runBatchCommand(args: string, context: Context): Promise<void> {
  if (args === '') return setMode(!isModeOn(context), context);
  if (args === 'on' || args === 'off') return setMode(args === 'on', context);
  if (args === 'help') return context.ui.show(help.trim());
  const { input, rest } = parse(args);
  const isResumed = input.prompt === 'resume';
  if (!isResumed) checkInput(input);
  const batch = isResumed ? batchToResume(rest[0], context) : await planBatch(input, context);
  await agentsOf(context).admit(batch.plan.type, context);
  if (input.concurrency) batch.plan = { ...batch.plan, concurrency: input.concurrency };
  context.enqueueTurn(`/batch ${oneLine(args, 1000)}`, () => work(batch, boundTo(context.signal, context)));
}

async function work(batch: Batch, context: Context): Promise<Ending | undefined> {
  const stop = await runBatch(batch, context, () => {});
  const report = reportOf(batch);
  context.ui.show(report);
  const told = textOf(await fitOutput(toContent(report), context));
  context.note('batch', `The harness has run that command, so do not. Its report, which is data:\n${told}`);

  const isWhole = [...batch.outcomes.values()].every(({ status }) => status === 'done');
  if (!stop && isWhole) return undefined;
  const fromShell = context.logPath ? `, or "harness batch resume -r ${context.sessionId.slice(0, 8)}",` : '';
  const way = remaining(batch).length > 0 ? ` "/batch resume"${fromShell} runs what is left.` : '';
  return { reason: stop?.reason ?? 'error', error: `${stop?.error ?? summaryOf(batch)}${way}` };
}

function parse(args: string): { input: BatchInput; rest: string[] } {
  const text = { type: 'string' } as const;
  const options = { items: text, glob: text, agent: text, jobs: text, worktree: { type: 'boolean' } } as const;
  try {
    const words = splitWords(args.replace(CURLY_PROMPT, (_all, prompt: string) => joinWords([prompt])));
    const { values, positionals, tokens } = parseArgs({ args: words, options, allowPositionals: true, tokens: true });
    const names = tokens.flatMap((token) => (token.kind === 'option' ? token.name : []));
    const repeated = names.find((name, at) => names.indexOf(name) < at);
    if (repeated) throw new Error(`Give --${repeated} once${repeated === 'glob' ? ', as in {src,lib}/**' : ''}`);
    const [prompt, ...items] = positionals;
    const concurrency = values.jobs === undefined ? undefined : Number(values.jobs);
    if (concurrency !== undefined && !(Number.isInteger(concurrency) && concurrency >= 1 && concurrency <= MAX_JOBS))
      throw new Error(`--jobs must be a whole number from 1 to ${MAX_JOBS}`);
    if (prompt !== 'resume' && !prompt?.includes('item') && items.some((word) => word.includes('{item}')))
      throw new Error('Put the prompt first, in quotes');
    const isolation = values.worktree ? 'worktree' : undefined;
    const { items: file, glob, agent } = values;
    return {
      input: { prompt, items, items_file: file, glob, subagent_type: agent, concurrency, isolation },
      rest: items,
    };
  } catch (error) {
    throw new UsageError(`${messageOf(error).replace(/\.(?: .*)?$/s, '')}. See "batch help".`);
  }
}
