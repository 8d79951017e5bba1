import { viewText } from '../core/ui.ts';
import { FLAGS, type Flag } from './flags.ts';
import { SUBCOMMANDS } from './subcommands.ts';

const FORMS = [
  ['[flags] [prompt]', 'open the terminal UI'],
  ['[flags] -p [prompt]', 'answer once; piped input joins the prompt'],
  ...Object.entries(SUBCOMMANDS).map(([name, { argumentHint = '', description }]) => [
    `${name} ${argumentHint}`,
    description,
  ]),
];
const USAGE = viewText({
  kind: 'table',
  title: 'Usage:',
  rows: FORMS.map(([form, meaning = '']) => [`  harness ${form}`, meaning]),
});

const EXIT_STATUS = 'Exit status: 0 finished, 1 failed, 2 bad usage or settings, 3 a limit was reached.';

/** Each flag as it is typed, and what it does. */
export function flagRows(flags = Object.entries<Flag>(FLAGS)): [string, string][] {
  return flags.map(([name, { short, value, choices, description }]) => [
    `${short ? `-${short}, ` : ''}--${name}${value ? ` <${value}>` : choices ? ' <choice>' : ''}`,
    choices ? `${description}: ${choices.join(', ')}` : description,
  ]);
}

export function helpText(): string {
  const rows = flagRows(Object.entries<Flag>(FLAGS).filter(([, { isForStream }]) => !isForStream));
  const table = viewText({ kind: 'table', rows: rows.map(([flag, description]) => [`  ${flag}`, description]) });
  return `${USAGE}\n\n${table}\n\n${EXIT_STATUS}`;
}
