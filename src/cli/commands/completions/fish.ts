import { type FlagEntry, flagEntries, PROGRAMS, type SubcommandEntry } from './vocabulary.ts';

const quoted = (text: string): string => `'${text.replace(/[\\']/g, '\\$&')}'`;

function valueOptions(takes: FlagEntry['takes']): string {
  if (takes === undefined) return '';
  if (typeof takes !== 'string') return ` -x -a ${quoted(takes.join(' '))}`;
  return { file: ' -r -F', folder: " -x -a '(__fish_complete_directories)'", text: ' -x' }[takes];
}

export function fishCompletions(subcommands: SubcommandEntry[]): string {
  const flags = flagEntries().map(
    ({ name, short, takes, description }) =>
      `-l ${name}${short ? ` -s ${short}` : ''}${valueOptions(takes)} -d ${quoted(description)}`,
  );
  const names = subcommands.flatMap(({ name, description, actions }) => [
    `-n __fish_use_subcommand -f -a ${name} -d ${quoted(description)}`,
    ...(actions.length > 0 ? [`-n 'test (commandline -opc)[-1] = ${name}' -f -a ${quoted(actions.join(' '))}`] : []),
  ]);
  const lines = [...flags, ...names].map((options) => `  complete -c $program ${options}`);
  return `for program in ${PROGRAMS.join(' ')}\n${lines.join('\n')}\nend`;
}
