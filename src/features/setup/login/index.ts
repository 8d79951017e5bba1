import { defineExtension, withWords } from '../../../plugin/index.ts';
import { PRESETS } from '../../../plugin/providers.ts';

/** Any other word may be a key, typed in the wrong place. */
const shownArguments = (args: string): string =>
  args
    .split(/\s+/)
    .filter((word) => Object.hasOwn(PRESETS, word) || word === '--device' || word === '--browser')
    .join(' ');

export const login = defineExtension({
  name: 'login',
  commands: [
    {
      name: 'login',
      argumentHint: '[provider] [address] [--device]',
      description: 'Store a key, or sign in with ChatGPT',
      isSubcommand: true,
      shownArguments,
      run: withWords(async (words, context) => (await import('./login.ts')).logIn(words, context)),
    },
    {
      name: 'logout',
      argumentHint: '[provider] [address]',
      description: 'Remove a stored key or log-in',
      isSubcommand: true,
      shownArguments,
      run: withWords(async (words, context) => (await import('./logout.ts')).logOut(words, context)),
    },
  ],
});
