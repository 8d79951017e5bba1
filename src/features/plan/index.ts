import { controlOf } from '../../core/control.ts';
import { type Context, defineExtension } from '../../core/extension.ts';
import { defineTool } from '../../core/tool.ts';
import enterDescription from './enter.md';
import exitDescription from './exit.md';

const planFile = ({ scratch }: Context): string => `${scratch}/plan.md`;

const enter = defineTool({
  name: 'EnterPlanMode',
  description: enterDescription,
  deferred: true,
  inputSchema: { type: 'object', properties: {} },
  prepare: (_input, context) => ({
    summary: 'EnterPlanMode',
    // Whatever comes after it must wait for the mode that it sets.
    effects: [{ kind: 'session' }, { kind: 'delegate' }],
    run() {
      if (!context.ui.interactive || context.depth > 0)
        throw new Error('Nobody is here to approve a plan, so go on with the work.');
      controlOf(context).setMode('plan');
      return 'Plan mode is on.';
    },
  }),
});

const exit = defineTool({
  name: 'ExitPlanMode',
  description: exitDescription,
  deferred: true,
  inputSchema: { type: 'object', properties: { plan: { type: 'string' } } },
  prepare: ({ plan }, context) => ({
    summary: 'ExitPlanMode',
    // It must follow a write of the plan, and whatever comes after it must wait for the mode that it sets.
    effects: [{ kind: 'session' }, { kind: 'write', path: planFile(context) }, { kind: 'delegate' }],
    run: async () => (await import('./review.ts')).reviewPlan(plan, planFile(context), context),
  }),
});

export const plan = defineExtension({
  name: 'plan',
  tools: [enter, exit],
  commands: [
    {
      name: 'plan',
      argumentHint: '[task|off]',
      description: 'Look and plan before changing anything',
      async run(args, context) {
        const wasOn = context.mode === 'plan';
        if (args !== 'off') controlOf(context).setMode('plan');
        else if (wasOn) controlOf(context).setMode('default');
        const written =
          wasOn && !args ? await context.workspace.readFile(planFile(context)).catch(() => undefined) : undefined;
        if (written) context.ui.show({ kind: 'markdown', text: Buffer.from(written).toString() });
        else context.ui.show(args === 'off' ? 'Plan mode is off.' : 'Plan mode is on.');
        if (args && args !== 'off') context.enqueueTurn(args);
      },
    },
  ],
  load(context) {
    const tell = (): void => {
      const ending =
        context.ui.interactive && context.depth === 0
          ? `Keep the plan in ${planFile(context)}, then call ExitPlanMode.`
          : 'Give the plan as your answer.';
      if (context.mode === 'plan')
        context.pin('mode', `Plan mode is on: read and search, but change nothing. ${ending}`);
      else if (context.pinned('mode')) context.pin('mode', 'Plan mode is off.');
    };
    return { beforeTurn: tell, beforeRequest: tell };
  },
});
