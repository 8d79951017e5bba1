import {
  assertNoSecretInSlip,
  type ClientOptions,
  type Content,
  type Context,
  explainMasks,
  mapTexts,
  openSession,
  type TurnResult,
  textOf,
} from '../../service/client.ts';
import type { Output, PrintOptions } from './output.ts';
import { Progress } from './progress.ts';
import { TextOutput } from './text.ts';

export const OUTPUT_FORMATS = ['text', 'json', 'stream-json'] as const;
export type OutputFormat = (typeof OUTPUT_FORMATS)[number];

export async function openOutput(format: OutputFormat, { isVerbose = false, hasPartials = false }): Promise<Output> {
  if (format === 'text') return new TextOutput(process.stdout);
  const { JsonOutput } = await import('./json.ts');
  const shape = format === 'stream-json' ? 'stream' : isVerbose ? 'all' : 'result';
  return new JsonOutput((line) => process.stdout.write(line), { shape, hasPartials });
}

/** Answers one prompt. The caller finishes the output, since it also does so for what this rejects with. */
export async function runPrint(
  prompt: string | Content[],
  options: ClientOptions,
  { output, progress: level }: PrintOptions,
): Promise<TurnResult> {
  const progress = new Progress(process.stderr, level);
  const session = await openSession({
    ...options,
    onChildEvent(event, callId) {
      output.onChildEvent?.(event, callId);
      progress.onChildEvent(event);
    },
    onEvent(event) {
      output.onEvent(event);
      progress.onEvent(event);
      options.onEvent?.(event);
    },
  });
  try {
    output.start(session);
    const input = typeof prompt === 'string' ? prompt : await screened(prompt, session.context);
    return await session.prompt(input, { hasMentions: true });
  } finally {
    await session.close();
  }
}

/** What is piped in beside a prompt is an attachment, and is masked as one. */
async function screened(parts: Content[], context: Context): Promise<Content[]> {
  const [first, ...piped] = parts;
  if (first?.type === 'text') assertNoSecretInSlip(first.text, context);
  if (!first || piped.length === 0) return parts;
  await context.secrets.readFiles();
  const masked = mapTexts(piped, (text) => context.secrets.mask(text));
  explainMasks(textOf(masked), context);
  return [first, ...masked];
}
