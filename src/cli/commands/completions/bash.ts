import { type FlagEntry, flagEntries, PROGRAMS, type SubcommandEntry, spellingsOf } from './vocabulary.ts';

const offer = (words: readonly string[]): string => `COMPREPLY=($(compgen -W '${words.join(' ')}' -- "$word"))`;

/** An empty reply leaves it to bash, which offers files. macOS's bash 3 has no `compopt` to change that. */
function valueReply(takes: NonNullable<FlagEntry['takes']>): string {
  if (typeof takes !== 'string') return offer(takes);
  return { file: ':', folder: 'compopt +o default -o dirnames', text: 'compopt +o default' }[takes];
}

export function bashCompletions(subcommands: SubcommandEntry[]): string {
  const flags = flagEntries();
  const values = flags.flatMap((flag) =>
    flag.takes ? `    ${spellingsOf(flag).join('|')}) ${valueReply(flag.takes)} 2>/dev/null; return 0 ;;` : [],
  );
  const actions = subcommands.flatMap(({ name, actions }) =>
    actions.length > 0 ? `    ${name}) ${offer(actions)}; [[ $COMPREPLY ]] && return ;;` : [],
  );
  return `_harness() {
  local word=\${COMP_WORDS[COMP_CWORD]} before=\${COMP_WORDS[COMP_CWORD-1]}
  COMPREPLY=()
  # bash makes three words of --flag=value.
  if [[ $word == = ]]; then word=; elif [[ $before == = ]]; then before=\${COMP_WORDS[COMP_CWORD-2]}; fi
  case $before in
${[...values, ...actions].join('\n')}
  esac
  if [[ $word == -* ]]; then
    ${offer(flags.map(({ name }) => `--${name}`))}
  elif ((COMP_CWORD == 1)); then
    ${offer(subcommands.map(({ name }) => name))}
  fi
}
complete -o default -F _harness ${PROGRAMS.join(' ')}`;
}
