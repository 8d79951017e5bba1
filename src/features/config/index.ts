import { controlOf } from '../../core/control.ts';
import { defineExtension } from '../../core/extension.ts';
import { shownArguments } from './secrets.ts';

export const config = defineExtension({
  name: 'config',
  commands: [
    {
      name: 'reload',
      description: 'Read skills, hooks, servers and plugins again',
      async run(_args, context) {
        await controlOf(context).reload();
        context.ui.show('Reloaded.');
      },
    },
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
