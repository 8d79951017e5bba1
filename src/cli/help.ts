import { viewText } from '../core/ui.ts';
import { FLAGS, type Flag } from './flags.ts';

const USAGE = `Usage: harness [flags] -p [prompt]   answer once; piped input joins the prompt
       harness trust                 trust this project's settings until they change`;

const EXIT_STATUS = 'Exit status: 0 finished, 1 failed, 2 bad usage or settings, 3 a limit was reached.';

/** Each flag as it is typed, and what it does. */
export function flagRows(): [string, string][] {
  return Object.entries<Flag>(FLAGS).map(([name, { short, value, choices, description }]) => [
    `${short ? `-${short}, ` : ''}--${name}${value ? ` <${value}>` : choices ? ' <choice>' : ''}`,
    choices ? `${description}: ${choices.join(', ')}` : description,
  ]);
}

export function helpText(): string {
  const table = viewText({ kind: 'table', rows: flagRows().map(([flag, description]) => [`  ${flag}`, description]) });
  return `${USAGE}\n\n${table}\n\n${EXIT_STATUS}`;
}
