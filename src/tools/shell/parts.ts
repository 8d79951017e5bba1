import type { RunOptions, ToolOutput } from '../../core/action.ts';
import type { Context } from '../../core/context.ts';
import { textOf, toContent } from '../../core/messages.ts';
import { oneLine } from '../../util/index.ts';
import type { ShellCall } from './invocation.ts';
import { withRemarks } from './remarks.ts';
import { runCommand } from './run-command.ts';
import { moveTo, shellFolder } from './script.ts';

/** Runs a line whole, or piece by piece where the gate has given its pieces different sandboxes. */
export async function runLine(line: ShellCall, context: Context, options: RunOptions): Promise<ToolOutput> {
  const { parts } = line.restrictions ?? {};
  if (!parts) return runCommand(line, context, options);

  const deadline = line.timeoutMs && Date.now() + line.timeoutMs;
  const outputs: ToolOutput[] = [];
  for (const { command, after, outsideIn, restrictions } of parts) {
    const last = outputs.at(-1);
    // It was stopped, or still runs.
    if (last && last.exitCode === undefined) {
      outputs.push({ ...last, content: `[The line was not run from here on: ${oneLine(command, 80)}]`, stages: [] });
      break;
    }
    if (after === (last?.exitCode === 0 ? '||' : '&&')) continue;
    if (outsideIn && !outsideIn.includes(shellFolder(context))) {
      const content = `[The shell has moved to another folder, so the line was not run from here on: ${oneLine(command, 80)}]`;
      outputs.push({ content, isError: true });
      break;
    }
    const timeoutMs = deadline && Math.max(1, deadline - Date.now());
    outputs.push(
      await runCommand({ command, cwd: shellFolder(context), timeoutMs, restrictions, isPart: true }, context, options),
    );
  }
  return {
    ...outputs.at(-1),
    content: withRemarks(
      outputs.flatMap(({ content }) => textOf(toContent(content)) || []).join('\n'),
      moveTo(shellFolder(context), line.cwd, context),
    ),
    stages: outputs.flatMap(({ stages = [] }) => stages),
  };
}
