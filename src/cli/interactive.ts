import { webGuest } from '../frontends/browser/command.ts';
import type { Guests } from '../frontends/terminal/app.ts';
import { runTerminal } from '../frontends/terminal/index.ts';
import { UsageError } from '../util/index.ts';
import type { Arguments } from './arguments.ts';
import type { Lifetime } from './lifetime.ts';
import { toOptions } from './to-options.ts';

/** Opens the terminal UI, and gives the exit status. */
export async function interactive({ flags, words, fault }: Arguments, { signal }: Lifetime): Promise<number> {
  if (fault) throw fault;
  if (flags['keep-jobs']) throw new UsageError('--keep-jobs needs -p.');
  const options = { ...(await toOptions(flags)), signal };
  const prompt = words.join(' ').trim();
  const wantsPicker = flags.resume === true && !prompt && !options.forkSession;
  const guests: Guests = (live) => [webGuest(live, options)];
  await (wantsPicker
    ? runTerminal({ ...options, resume: undefined }, '/resume', guests)
    : runTerminal(options, prompt, guests));
  return 0;
}
