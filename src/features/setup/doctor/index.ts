import { defineExtension } from '../../../plugin/index.ts';

export const doctor = defineExtension({
  name: 'doctor',
  commands: [
    {
      name: 'doctor',
      description: 'Check the set-up, and say how to mend it',
      run: async (_args, context) => (await import('./command.ts')).showFindings(context),
    },
  ],
  check: async (checkup) => (await import('./machine.ts')).checkMachine(checkup),
});
