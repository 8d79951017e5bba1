import { controlOf } from '../../core/control.ts';
import { UsageError } from '../../core/errors.ts';
import { defineExtension } from '../../core/extension.ts';

export const bypass = defineExtension({
  name: 'bypass',
  commands: [
    {
      name: 'bypass',
      argumentHint: '[off]',
      description: 'Let everything run without asking',
      isImmediate: true,
      run(args, context) {
        if (!['', 'on', 'off'].includes(args)) throw new UsageError('Use /bypass or /bypass off.');
        controlOf(context).setMode(args === 'off' ? 'default' : 'bypassPermissions');
        if (args === 'off') context.ui.show('Edits and commands ask again.');
        else context.ui.warn('Edits and commands now run without asking, until /bypass off. Deny rules still hold.');
      },
    },
  ],
});
