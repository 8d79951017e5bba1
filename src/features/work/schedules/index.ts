import { type Context, defineExtension } from '../../../plugin/index.ts';
import { isObject, UsageError } from '../../../util/index.ts';

const isOn = ({ settings }: Context): boolean => isObject(settings.schedules) && settings.schedules.enabled === true;

/** Cron jobs that prompt the session. */
export const schedules = defineExtension({
  name: 'schedules',
  settings: {
    schedules: {
      type: 'object',
      properties: {
        enabled: { type: 'boolean', description: 'Lets the model schedule prompts for the session. Off by default.' },
      },
    },
  },
  commands: [
    {
      name: 'schedules',
      argumentHint: '[delete ID|all]',
      description: 'List the scheduled prompts, or delete them',
      isImmediate: true,
      async run(args, context) {
        if (!isOn(context))
          throw new UsageError('Schedules are off. Set schedules.enabled to true in your settings, and start again.');
        (await import('./command.ts')).runCommand(args, context);
      },
    },
  ],
  async load(context) {
    if (context.depth > 0 || !isOn(context)) return undefined;
    context.catalogue.offer('schedules', { tools: (await import('./tools.ts')).CRON_TOOLS });
    return (await import('./clock.ts')).clockHooks(context);
  },
});
