import { defineExtension } from '../../../plugin/index.ts';

export const trace = defineExtension({
  name: 'trace',
  commands: [
    {
      name: 'trace',
      description: 'Show this session as a timeline in the browser',
      isImmediate: true,
      run: async (_args, context) => (await import('./command.ts')).traceSession(context),
    },
  ],
});
