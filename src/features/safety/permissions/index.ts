import { defineExtension } from '../../../plugin/index.ts';

export const permissions = defineExtension({
  name: 'permissions',
  commands: [
    {
      name: 'permissions',
      argumentHint: '[action]',
      description: 'List or change the rules, or see how a command would be decided',
      isImmediate: true,
      run: async (args, context) => (await import('./command.ts')).runPermissions(args, context),
    },
  ],
});
