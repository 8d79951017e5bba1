import { defineExtension } from '../../../plugin/index.ts';

/** Takes out of the history what a server has refused, so that one bad item can't end a session for good. */
export const requestRepair = defineExtension({
  name: 'request-repair',
  wakeOn: ['requestFailed'],
  async load(context) {
    const { repair } = await import('./repair.ts');
    return {
      requestFailed: (error) => (repair(error, context) ? 'retry' : undefined),
    };
  },
});
