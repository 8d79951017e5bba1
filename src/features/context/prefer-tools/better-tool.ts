import { analyse } from '../../../plugin/shell.ts';
import { hostPath, own } from '../../../util/index.ts';

const TOOLS: Record<string, string> = { cat: 'Read', head: 'Read', grep: 'Grep', egrep: 'Grep', rg: 'Grep' };

/** The tool that does the same. As part of a pipeline, or with a redirect, these programs do what no tool does. */
export function betterTool(command: string): string | undefined {
  const { steps, redirects } = analyse(command, '/', '/');
  const acting = steps
    .flatMap(({ args, isShadow }) => (isShadow ? [] : [args.map(({ value }) => value ?? '')]))
    .map(([path = '', ...words]) => ({ program: hostPath.basename(path), words }))
    .filter(({ program }) => program !== 'cd');
  if (
    acting.some(({ program, words }) => program === 'sed' && words.some((word) => /^-(?!-).*i|^--in-place/.test(word)))
  )
    return 'Edit or ApplyPatch, whichever you have';
  const [only] = acting;
  if (!only || acting.length > 1 || redirects.length > 0) return undefined;
  const { program, words } = only;
  const needsFileAfterPattern = program.endsWith('grep') && !words.some((word) => /^-(?!-).*r/i.test(word));
  const operands = words.filter((word) => !word.startsWith('-'));
  return operands.length > (needsFileAfterPattern ? 1 : 0) ? own(TOOLS, program) : undefined;
}
