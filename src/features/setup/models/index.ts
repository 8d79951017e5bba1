import { defineExtension, withWords } from '../../../plugin/index.ts';
import { usesBuiltInModel } from '../../../plugin/providers.ts';

const commands = (): Promise<typeof import('./commands.ts')> => import('./commands.ts');

export const models = defineExtension({
  name: 'models',
  check: async (checkup) =>
    usesBuiltInModel(checkup.settings) ? [await (await import('./check.ts')).checkLocal(checkup)] : [],
  commands: [
    {
      name: 'model',
      argumentHint: '[id]',
      description: 'Change the model',
      run: async (args, context) => (await commands()).changeModel(args, context),
    },
    {
      name: 'models',
      argumentHint: '[pull|remove NAME]',
      description: 'List models, or manage local ones',
      isImmediate: true,
      isSubcommand: true,
      run: withWords(async (words, context) => (await commands()).runModels(words, context)),
    },
    {
      name: 'effort',
      argumentHint: '[level]',
      description: 'Set how hard the model reasons',
      run: async (args, context) => (await commands()).changeEffort(args, context),
    },
  ],
});
