import { controlOf, defineExtension } from '../../../plugin/index.ts';
import { UsageError } from '../../../util/index.ts';

export const bypass = defineExtension({
  name: 'bypass',
  commands: [
    {
      name: 'bypass',
      argumentHint: '[auto|off]',
      description: 'Let everything run without asking',
      isImmediate: true,
      run(args, context) {
        if (!['', 'on', 'auto', 'off'].includes(args))
          throw new UsageError('Use /bypass, /bypass auto or /bypass off.');
        if (args === 'off' && context.mode !== 'bypassPermissions' && context.mode !== 'auto')
          return context.ui.show('No bypass is on.');
        controlOf(context).setMode(args === 'off' ? 'default' : args === 'auto' ? 'auto' : 'bypassPermissions');
        if (args === 'off') context.ui.show('Edits and commands ask again.');
        else if (args === 'auto')
          context.ui.show('Edits run, commands run in the sandbox, and the small model judges the rest.');
        else context.ui.warn('Edits and commands now run without asking, until /bypass off. Deny rules still hold.');
      },
    },
  ],
});
