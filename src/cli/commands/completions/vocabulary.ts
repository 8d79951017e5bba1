// What can be completed, read off the declarations of the flags and subcommands.
import { PRESETS } from '../../../models/presets.ts';
import { FLAGS, type Flag } from '../../flags.ts';

export const PROGRAMS = ['harness', 'harness-code'];

export interface FlagEntry {
  name: string;
  short?: string;
  description: string;
  /** What follows it. Absent for a switch. */
  takes?: 'file' | 'folder' | 'text' | readonly string[];
}

export interface SubcommandEntry {
  name: string;
  description: string;
  /** The words that may come next. */
  actions: string[];
}

/** In a hint, these stand for a value, as do words in capitals. */
const PLACEHOLDERS = ['name', 'provider', 'address'];

function takenBy(name: string, { choices, value }: Flag): FlagEntry['takes'] {
  if (name === 'provider') return [...Object.keys(PRESETS), 'local'];
  if (choices || value === undefined) return choices;
  return value === 'folder' ? 'folder' : value.startsWith('file') ? 'file' : 'text';
}

/** The first word of each choice in the first brackets: `list` and `add`, of `[list | add NAME] …`. */
function actionsIn(hint: string): string[] {
  const choices = /^\[(.*?)\]/.exec(hint)?.[1]?.split('|') ?? [];
  return choices
    .flatMap((choice) => /^[a-z-]+/.exec(choice.trim()) ?? [])
    .filter((word) => !PLACEHOLDERS.includes(word));
}

export const flagEntries = (): FlagEntry[] =>
  Object.entries<Flag>(FLAGS)
    .filter(([, { isForStream }]) => !isForStream)
    .flatMap(([name, flag]) => {
      const { short, alias, description } = flag;
      const takes = takenBy(name, flag);
      return [{ name, short, description, takes }, ...(alias ? [{ name: alias, description, takes }] : [])];
    });

export type Declared = Record<string, { description: string; argumentHint?: string }>;

export const subcommandEntries = (declared: Declared): SubcommandEntry[] =>
  Object.entries(declared).map(([name, { description, argumentHint = '' }]) => ({
    name,
    description,
    actions: actionsIn(argumentHint),
  }));

export const spellingsOf = ({ name, short }: FlagEntry): string[] => [`--${name}`, ...(short ? [`-${short}`] : [])];
