import { defineExtension } from '../../core/extension.ts';
import { shownArguments } from './secrets.ts';

export const config = defineExtension({
  name: 'config',
  commands: [
    {
      name: 'config',
      argumentHint: '[key value]',
      description: 'Show the settings in force, or save one',
      isImmediate: true,
      shownArguments,
      run: async (args, context) => (await import('./command.ts')).runConfig(args, context),
    },
  ],
});
