import { joinWords } from '../../../util/index.ts';
import { type FlagEntry, flagEntries, PROGRAMS, type SubcommandEntry, spellingsOf } from './vocabulary.ts';

function valueAction(takes: NonNullable<FlagEntry['takes']>): string {
  return typeof takes === 'string' ? { file: '_files', folder: '_files -/', text: ' ' }[takes] : `(${takes.join(' ')})`;
}

/** As `_arguments` reads them. */
function specsOf(flag: FlagEntry): string[] {
  const { takes, description } = flag;
  const explained = `[${description.replace(/[\\[\]:]/g, '\\$&')}]`;
  return spellingsOf(flag).map((spelling) =>
    takes
      ? `*${spelling}${spelling.startsWith('--') ? '=' : ''}${explained}:value:${valueAction(takes)}`
      : `${spelling}${explained}`,
  );
}

const quotedLines = (words: string[]): string => words.map((word) => `    ${joinWords([word])}`).join(' \\\n');

export function zshCompletions(subcommands: SubcommandEntry[]): string {
  const actions = subcommands.flatMap(({ name, actions }) =>
    actions.length > 0 ? `    second:${name}) compadd -- ${actions.join(' ')} || _files ;;` : [],
  );
  return `#compdef ${PROGRAMS.join(' ')}
_harness() {
  local context state state_descr line
  local -A opt_args
  local -a subcommands=(
${quotedLines(subcommands.map(({ name, description }) => `${name}:${description}`))}
  )
  _arguments -S \\
${quotedLines([...flagEntries().flatMap(specsOf), '1: :->first', '2: :->second', '*:file:_files'])} && return
  case $state:$line[1] in
    first:*) _describe subcommand subcommands ;;
${actions.join('\n')}
    second:*) _files ;;
  esac
}
# The file may be sourced, or lie in $fpath as _harness.
if [[ $funcstack[1] == _harness ]]; then _harness "$@"; else compdef _harness ${PROGRAMS.join(' ')}; fi`;
}
