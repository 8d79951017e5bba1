import { analyse, hasFlag, programOf, wordsOf } from '../../../plugin/shell.ts';
import { own } from '../../../util/index.ts';

const TOOLS: Record<string, string> = { cat: 'Read', head: 'Read', grep: 'Grep', egrep: 'Grep', rg: 'Grep' };

/** The tool that does the same. As part of a pipeline, or with a redirect, these programs do what no tool does. */
export function betterTool(command: string): string | undefined {
  const { steps, redirects } = analyse(command, '/', '/');
  const acting = steps.filter((step) => !step.isShadow && programOf(step.args) !== 'cd');
  if (acting.some(({ args }) => programOf(args) === 'sed' && hasFlag(args, '-i --in-place')))
    return 'Edit or ApplyPatch, whichever you have';
  const [only] = acting;
  if (!only || acting.length > 1 || redirects.length > 0) return undefined;
  const program = programOf(only.args) ?? '';
  const hasPattern = program.endsWith('grep') && !hasFlag(only.args, '-r -R');
  return wordsOf(only.args).length > (hasPattern ? 2 : 1) ? own(TOOLS, program) : undefined;
}
