import { defineExtension } from '../../../plugin/index.ts';
import { applyMode, MAX_DEPTH, modeOf } from './mode.ts';
import { KERNEL, MODE } from './services.ts';

/** A Python process whose variables last, and whose code can start subagents. */
export const kernel = defineExtension({
  name: 'kernel',
  settings: {
    rlm: {
      type: 'object',
      properties: {
        enabled: { type: 'boolean', description: 'Offers the Python kernel from the start, as `/rlm` does.' },
        maxDepth: {
          type: 'integer',
          minimum: 0,
          maximum: MAX_DEPTH,
          description: 'How many levels of subagents `rlm()` may start. 1 by default.',
        },
      },
    },
  },
  commands: [
    {
      name: 'rlm',
      argumentHint: '[on|off]',
      description: 'Give the model a Python kernel, or take it away',
      run: async (args, context) => (await import('./commands.ts')).toggle(args, context),
    },
    {
      name: 'rlm-max-depth',
      argumentHint: `[0-${MAX_DEPTH}]`,
      description: 'Limit how deep Python code may nest subagents',
      isImmediate: true,
      run: async (args, context) => (await import('./commands.ts')).setDepth(args, context),
    },
  ],
  load(context) {
    if (context.depth === 0) {
      context.provide(MODE, () => modeOf(context));
      if (modeOf(context).enabled) applyMode(context);
    }

    return {
      beforeStop: () => context.service(KERNEL)?.subagents.beforeStop(),
      afterTurn: () => context.service(KERNEL)?.subagents.finish(),
      close: () => context.service(KERNEL)?.close(),
    };
  },
});
