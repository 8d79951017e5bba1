import { type ClientOptions, openSession, type TurnResult, viewText } from '../../service/client.ts';
import { sanitize } from '../../util/index.ts';
import { Progress } from './progress.ts';

/** Runs a slash command as a program of its own. What it shows goes to standard output, as it comes. */
export async function runCommand(name: string, argv: readonly string[], options: ClientOptions): Promise<TurnResult> {
  const progress = new Progress(process.stderr, 'steps');
  const canAsk = process.stdin.isTTY && process.stderr.isTTY;
  const { lineQuestions, pipedQuestions } = await import('./questions.ts');
  const session = await openSession({
    ...options,
    isModelOptional: true,
    questions: canAsk ? lineQuestions : process.stdin.isTTY ? undefined : pipedQuestions,
    onEvent(event) {
      progress.onEvent(event);
      if (event.type === 'show') process.stdout.write(`${sanitize(viewText(event.view))}\n`);
    },
  });
  try {
    return await session.runSubcommand(name, argv);
  } finally {
    await session.close();
  }
}
