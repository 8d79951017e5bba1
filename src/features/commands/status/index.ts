import { defineExtension } from '../../../plugin/index.ts';

export const status = defineExtension({
  name: 'status',
  commands: [
    {
      name: 'status',
      description: 'Show the session, the model and where requests go',
      isImmediate: true,
      run: async (_args, context) => (await import('./reports.ts')).showStatus(context),
    },
    {
      name: 'cost',
      description: 'Show the tokens and money spent',
      isImmediate: true,
      run: async (_args, context) => (await import('./reports.ts')).showCost(context),
    },
  ],
});
