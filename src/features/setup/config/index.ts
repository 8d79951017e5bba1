import { controlOf, defineExtension } from '../../../plugin/index.ts';
import { shownValue } from '../../../plugin/settings.ts';

/** What was typed may be malformed, so it is not parsed: any object, and any word that hints at a key, is enough. */
const DOUBTFUL = /\{|key|token|secret|passw|bearer|\b(?:env|headers)\b|:\S*@/i;

/** Leaves a doubtful value out whole, so that the line saves nothing when it is recalled and sent again. */
function shownArguments(args: string): string {
  const [, name = '', rest = ''] = /^([\w.-]*)(.*)$/s.exec(args) ?? [];
  return DOUBTFUL.test(rest) || shownValue(name, rest) !== rest ? name : args;
}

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
