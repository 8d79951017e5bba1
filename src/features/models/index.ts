import { defineExtension } from '../../core/extension.ts';

const commands = (): Promise<typeof import('./commands.ts')> => import('./commands.ts');

export const models = defineExtension({
  name: 'models',
  commands: [
    {
      name: 'model',
      argumentHint: '[id]',
      description: 'Change the model',
      run: async (args, context) => (await commands()).changeModel(args, context),
    },
    {
      name: 'models',
      description: "List the provider's models",
      isImmediate: true,
      isSubcommand: true,
      run: async (_args, context) => (await commands()).listModels(context),
    },
    {
      name: 'effort',
      argumentHint: '[level]',
      description: 'Set how hard the model reasons',
      run: async (args, context) => (await commands()).changeEffort(args, context),
    },
  ],
});
