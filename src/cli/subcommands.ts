import { UsageError } from '../core/errors.ts';
import { own } from '../core/json.ts';
import type { ClientOptions } from '../sdk/options.ts';
import type { Arguments } from './arguments.ts';
import type { FlagName } from './flags.ts';
import { toOptions } from './to-options.ts';

interface Subcommand {
  description: string;
  /** Gives what to print. */
  run(options: ClientOptions): Promise<string>;
}

export const SUBCOMMANDS: Record<string, Subcommand> = {
  trust: {
    description: "trust this project's settings until they change",
    run: async (options) => (await import('../sdk/trust.ts')).trustFolder(options),
  },
  untrust: {
    description: 'take that back',
    run: async (options) => (await import('../sdk/trust.ts')).distrustFolder(options),
  },
};

/** These have no key in the settings. */
const OF_ONE_RUN: FlagName[] = [
  'max-turns',
  'max-budget-usd',
  'system-prompt',
  'append-system-prompt',
  'output-format',
  'trust',
];

/** What the arguments ask for in place of a conversation, if anything. A quoted prompt is one word, and never matches. */
export function subcommandFor({ flags, words }: Arguments): (() => Promise<string>) | undefined {
  if (flags['init-config']) {
    return async () => {
      const lines = await (await import('../sdk/init-config.ts')).initConfig(toOptions(flags));
      const unsaved = OF_ONE_RUN.filter((name) => name in flags).map(
        (name) => `--${name} is for one run, and was not saved.`,
      );
      return [...lines, ...unsaved].join('\n');
    };
  }
  const [name = '', ...rest] = words;
  const subcommand = flags.print ? undefined : own(SUBCOMMANDS, name);
  if (subcommand && rest.length > 0)
    throw new UsageError(`"harness ${name}" takes no arguments. To send that as a prompt, quote it.`);
  return subcommand && (() => subcommand.run(toOptions(flags)));
}
