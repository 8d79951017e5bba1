import { type Command, type Context, defineExtension } from '../../../plugin/index.ts';

type Commands = typeof import('./commands.ts');

const lazy =
  (name: keyof Commands): Command['run'] =>
  async (args: string, context: Context) =>
    (await import('./commands.ts'))[name](args, context);

export const checkpoints = defineExtension({
  name: 'checkpoints',
  commands: [
    {
      name: 'undo',
      argumentHint: '[turns | rest]',
      description: 'Take back the last turns: files, git and conversation',
      run: lazy('undo'),
    },
    { name: 'revoke', argumentHint: '[turns]', description: 'Take back the conversation only', run: lazy('revoke') },
    { name: 'rewind', description: 'Pick a point to go back to', run: lazy('rewind') },
    { name: 'redo', description: 'Bring back what was last taken back', run: lazy('redo') },
    { name: 'diff', description: 'Show what the agent has changed in this session', run: lazy('diff') },
  ],
  wakeOn: ['beforeTurn'],
  load: async (context) => (await import('./hooks.ts')).recorderHooks(context),
});
