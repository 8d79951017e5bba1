import { defineExtension } from '../../../plugin/index.ts';

export const compaction = defineExtension({
  name: 'compaction',
  commands: [
    {
      name: 'compact',
      argumentHint: '[focus]',
      description: 'Summarise the conversation to make room',
      run: async (focus, context) => (await import('./compactor.ts')).compactorOf(context).onRequest(focus),
    },
    {
      name: 'context',
      description: 'Show what fills the window',
      isImmediate: true,
      run: async (_args, context) => (await import('./report.ts')).showContext(context),
    },
  ],
  wakeOn: ['beforeTurn'],
  async load(context) {
    const compactor = (await import('./compactor.ts')).compactorOf(context);
    return {
      beforeTurn: () => compactor.startTurn(),
      beforeRequest: () => compactor.makeRoom(),
      requestFailed: async (error) =>
        error.kind === 'too_long' && (await compactor.recover(error)) ? 'retry' : undefined,
      afterReply: (reply) => compactor.meter.calibrate(reply),
      afterTurn: () => compactor.meter.endTurn(),
    };
  },
});
