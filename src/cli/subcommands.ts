import type { Command } from '../core/context.ts';
import { WEB_FLAGS } from '../frontends/browser/command.ts';
import type { ClientOptions } from '../runtime/options.ts';
import { BUILTINS } from '../service/builtins.ts';
import { joinWords, own, UsageError } from '../util/index.ts';
import type { Arguments } from './arguments.ts';
import { complain } from './complain.ts';
import type { FlagName } from './flags.ts';
import { EXIT_STATUS } from './print.ts';
import { toOptions } from './to-options.ts';

/** What to print, if anything, and the exit status if it is not 0. */
export type Printed = string | { text: string; status: number };

interface Subcommand {
  description: string;
  /** Absent for one that takes none. */
  argumentHint?: string;
  spreads?: boolean;
  run(args: string[], options: ClientOptions): Promise<Printed>;
}

/** The slash commands that can be run from a shell too. They read their own flags. */
const FEATURE_COMMANDS = BUILTINS.flatMap(({ commands = [] }) => commands).filter(({ isSubcommand }) => isSubcommand);

export const hasOwnFlags = (name: string | undefined): boolean =>
  name === 'web' || FEATURE_COMMANDS.some((command) => command.name === name);

/** Whether it takes the word `help`, as its hint then says. */
export const hasOwnHelp = (name: string): boolean =>
  FEATURE_COMMANDS.some((command) => command.name === name && /\bhelp\b/.test(command.argumentHint ?? ''));

function asSubcommand({ name, argumentHint, description, fromShell, spreads }: Command): Subcommand {
  return {
    spreads,
    argumentHint,
    description: description.replace(/^./, (first) => first.toLowerCase()),
    async run(args, options) {
      const { runCommand } = await import('../frontends/print/command.ts');
      const { words = args, resumes } = fromShell?.(args) ?? {};
      const storing = fromShell ? { resume: options.resume ?? (resumes || undefined) } : { persist: false };
      const { error, reason } = await runCommand(`/${name} ${joinWords(words)}`, { ...options, ...storing });
      if (error) complain(error);
      return { text: '', status: EXIT_STATUS[reason] };
    },
  };
}

export const SUBCOMMANDS: Record<string, Subcommand> = {
  ...Object.fromEntries(FEATURE_COMMANDS.map((command) => [command.name, asSubcommand(command)])),

  acp: {
    argumentHint: '[login]',
    description: 'serve an editor over the Agent Client Protocol',
    async run(args, options) {
      // An editor that offers to log in can only add a word to the command that it was given.
      if (args[0] === 'login' && SUBCOMMANDS.login) return SUBCOMMANDS.login.run(args.slice(1), options);
      if (args.length > 0) throw new UsageError('Use harness acp, or harness acp login.');
      await (await import('../frontends/acp/index.ts')).runAcp(options);
      return '';
    },
  },

  completions: {
    argumentHint: '[bash | zsh | fish]',
    description: "print a script for your shell's completion",
    run: async (args) => (await import('./commands/completions/index.ts')).completionScript(args),
  },

  doctor: {
    description: 'check the set-up, and say how to mend it',
    run: async (_args, options) => (await import('../runtime/doctor.ts')).runDoctor(options),
  },

  replay: {
    argumentHint: '[ID]',
    description: "run a session's calls again on a copy, and compare",
    run: async (args, options) => (await import('./commands/replay/index.ts')).runReplay(args, options),
  },

  schema: {
    description: 'print the JSON Schema of the settings',
    run: async () => JSON.stringify((await import('./commands/settings-schema.ts')).settingsSchema(), null, 2),
  },

  sessions: {
    argumentHint: '[search TEXT | remove ID]',
    description: "list this folder's sessions",
    run: async (args, options) => (await import('../service/stored-sessions.ts')).runSessions(args, options),
  },

  trace: {
    argumentHint: '[ID]',
    description: 'show a session as a timeline in the browser',
    run: async (args, options) => (await import('./commands/trace.ts')).runTrace(args, options, process.stdout.isTTY),
  },

  trust: {
    description: "trust this project's settings until they change",
    run: async (_args, options) => (await import('./commands/trust.ts')).trustFolder(options),
  },

  untrust: {
    description: 'take that back',
    run: async (_args, options) => (await import('./commands/trust.ts')).distrustFolder(options),
  },

  web: {
    argumentHint: WEB_FLAGS,
    description: "work on this folder's sessions in a browser",
    run: async (args, options) => (await import('../frontends/browser/index.ts')).runWeb(args, options),
  },
};

/** These have no key in the settings. */
const OF_ONE_RUN: FlagName[] = [
  'max-turns',
  'max-budget-usd',
  'system-prompt',
  'append-system-prompt',
  'output-format',
  'mcp-config',
  'strict-mcp-config',
  'trust',
  'host',
];

/** What the arguments ask for in place of a conversation, if anything. A quoted prompt is one word, and never matches. */
export function subcommandFor({ flags, words }: Arguments, signal: AbortSignal): (() => Promise<Printed>) | undefined {
  if (flags['init-config']) {
    return async () => {
      const lines = await (await import('./commands/init-config.ts')).initConfig(await toOptions(flags));
      const unsaved = OF_ONE_RUN.filter((name) => name in flags).map(
        (name) => `--${name} is for one run, and was not saved.`,
      );
      return [...lines, ...unsaved].join('\n');
    };
  }
  const [name = '', ...rest] = words;
  const subcommand = flags.print ? undefined : own(SUBCOMMANDS, name);
  if (subcommand && !subcommand.argumentHint && rest.length > 0)
    throw new UsageError(`"harness ${name}" takes no arguments. To send that as a prompt, quote it.`);
  return subcommand && (async () => subcommand.run(rest, { ...(await toOptions(flags, subcommand.spreads)), signal }));
}
