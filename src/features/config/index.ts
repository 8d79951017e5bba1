import { controlOf } from '../../core/control.ts';
import { defineExtension } from '../../core/extension.ts';
import { shownArguments } from './secrets.ts';

export const config = defineExtension({
  name: 'config',
  commands: [
    {
      name: 'reload',
      description: 'Read rules, skills, hooks, servers and plugins again',
      async run(_args, context) {
        await controlOf(context).reload();
        const waiting = await controlOf(context).awaitingRestart();
        context.ui.show('Reloaded.');
        if (waiting.length > 0) context.ui.warn(`Changes to these settings need a restart: ${waiting.join(', ')}.`);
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
