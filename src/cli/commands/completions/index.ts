import { own, UsageError } from '../../../util/index.ts';
import { bashCompletions } from './bash.ts';
import { fishCompletions } from './fish.ts';
import { type Declared, subcommandEntries } from './vocabulary.ts';
import { zshCompletions } from './zsh.ts';

const SHELLS = { bash: bashCompletions, zsh: zshCompletions, fish: fishCompletions };

export function completionScript([shell = '', ...rest]: string[], subcommands: Declared): string {
  const write = own(SHELLS, shell);
  if (!write || rest.length > 0) throw new UsageError('Use harness completions bash, zsh or fish.');
  return write(subcommandEntries(subcommands));
}
