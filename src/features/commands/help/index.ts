import { defineExtension } from '../../../plugin/index.ts';

export const help = defineExtension({
  name: 'help',
  commands: [
    {
      name: 'help',
      description: 'List the commands',
      isImmediate: true,
      run(_args, context) {
        const rows = context.catalogue
          .commands()
          .map(({ name, aliases = [], argumentHint = '', description }) => [
            [`/${name} ${argumentHint}`.trim(), ...aliases.map((alias) => `/${alias}`)].join(', '),
            description,
          ]);
        context.ui.show({ kind: 'table', rows });
      },
    },
  ],
});
