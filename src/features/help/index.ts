import { defineExtension } from '../../core/extension.ts';

export const help = defineExtension({
  name: 'help',
  commands: [
    {
      name: 'help',
      description: 'List the commands',
      isImmediate: true,
      run(_args, context) {
        const rows = context
          .commands()
          .map(({ name, argumentHint, description }) => [`/${name} ${argumentHint ?? ''}`.trim(), description]);
        context.ui.show({ kind: 'table', rows });
      },
    },
  ],
});
