import { defineExtension, withWords } from '../../../plugin/index.ts';

/** Installs harness again from where it came. No registry is ever asked for it. */
export const update = defineExtension({
  name: 'update',
  settings: {
    checkForUpdates: {
      type: 'boolean',
      description: 'As the terminal opens, ask the place that harness came from for a newer one. Off by default.',
    },
  },
  commands: [
    {
      name: 'update',
      argumentHint: '[--check | --from SOURCE]',
      description: 'Install harness again from where it came',
      isSubcommand: true,
      shownArguments: (args) => args.replace(/\/\/[^/\s]*@/, '//'),
      run: withWords(async (words, context) => (await import('./command.ts')).runCommand(words, context)),
    },
  ],
  load(context) {
    if (context.settings.checkForUpdates !== true || context.depth > 0 || !context.ui.interactive) return undefined;
    return {
      async sessionStart({ source }) {
        if (source === 'startup' || source === 'resume') void (await import('./check.ts')).mentionUpdate(context);
      },
    };
  },
});
