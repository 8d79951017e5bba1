import { shellQuoted } from '../util/index.ts';
import type { Verdict } from './verdict.ts';

/** The flag that would have spared a question which nobody was there to answer, where there is one. */
export function fixFor({ remedies = [], answer, exactRule }: Verdict): string | undefined {
  if (remedies.some(({ acceptsEdits }) => acceptsEdits)) return '--permission-mode acceptEdits';
  const [{ allow, excludedCommands } = {}] = remedies;
  if (allow?.length) return `--allowedTools ${allow.map(shellQuoted).join(' ')}`;
  if (exactRule && answer === 'askPerson') return `--allowedTools ${shellQuoted(exactRule)}`;
  return excludedCommands && `--settings ${shellQuoted(JSON.stringify({ sandbox: { excludedCommands } }))}`;
}
