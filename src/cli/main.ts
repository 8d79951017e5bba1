import { reportStray } from '../host/strays.ts';
import { scrubbed } from '../secrets/prose.ts';
import { messageOf, sanitize, UsageError, VERSION } from '../util/index.ts';
import { type Arguments, parseArguments } from './arguments.ts';
import { complain, traceIfDebugging } from './complain.ts';
import { Lifetime } from './lifetime.ts';
import { print } from './print.ts';
import { hasOwnFlags, hasOwnHelp, subcommandFor } from './subcommands.ts';

// It takes hold of the installed files now, before an update can replace them.
import '../host/native.ts';

/** Gives the exit status. */
async function dispatch(args: Arguments, lifetime: Lifetime): Promise<number> {
  const { flags, fault } = args;
  const say = (text: string): number => {
    if (text) process.stdout.write(`${sanitize(text)}\n`);
    return 0;
  };
  const [name = ''] = args.words;
  if (flags.help && !flags.print && hasOwnHelp(name)) return dispatch({ flags: {}, words: [name, 'help'] }, lifetime);
  if (flags.help) return say((await import('./help.ts')).helpText());
  if (flags.version) return say(VERSION);
  const subcommand = fault ? undefined : subcommandFor(args, lifetime.signal);
  if (subcommand) {
    const printed = await subcommand();
    return typeof printed === 'string' ? say(printed) : say(printed.text) + printed.status;
  }
  const isOnce =
    flags.print ||
    flags['output-format'] ||
    flags['json-schema'] ||
    flags['input-format'] === 'stream-json' ||
    !process.stdout.isTTY ||
    !process.stdin.isTTY ||
    process.env.TERM === 'dumb';
  return isOnce ? print(args, lifetime) : (await import('./interactive.ts')).interactive(args, lifetime);
}

/** Our own flags may come before a subcommand's name, so it takes one reading to find that. */
function readArguments(argv: readonly string[]): Arguments {
  const strict = parseArguments(argv);
  const [name] = strict.words;
  if (strict.flags.print || !hasOwnFlags(name)) return strict;
  const lenient = parseArguments(argv, true);
  return lenient.words[0] === name ? lenient : strict;
}

const args = readArguments(process.argv.slice(2));
const lifetime = new Lifetime();
const fail = (error: unknown): number => {
  traceIfDebugging(error, args.flags);
  complain(scrubbed(messageOf(error)));
  return error instanceof UsageError ? 2 : 1;
};
lifetime.watchOutput();
const crash = (error: unknown): void => {
  if (reportStray(error)) return;
  // Told last, once the terminal has been put back.
  process.on('exit', () => fail(error));
  process.exit(1);
};
process.on('uncaughtException', crash).on('unhandledRejection', crash);
dispatch(args, lifetime)
  .catch(fail)
  .then((status) => lifetime.exit(status));
