import { boundTo, type Context, controlOf, defineExtension, defineTool, MODE_VARIANT } from '../../../plugin/index.ts';
import enterDescription from './enter.md';
import exitDescription from './exit.md';

const planFile = ({ scratch }: Context): string => `${scratch}/plan.md`;

const FUSION = 'plan.fusion';

const isFusionOn = (context: Context): boolean =>
  (context.records(FUSION).at(-1) as { isOn?: boolean } | undefined)?.isOn === true;

/** Whether the next prompt goes to several planners first. */
const isFusionDue = (context: Context): boolean => context.mode === 'plan' && isFusionOn(context);

function setFusion(isOn: boolean, context: Context): boolean {
  if (isOn !== isFusionOn(context)) context.record(FUSION, { version: 1, isOn });
  context.ui.badge('fusion', isOn ? 'fusion' : undefined);
  return isOn;
}

const enter = defineTool({
  name: 'EnterPlanMode',
  description: enterDescription,
  deferred: true,
  inputSchema: {
    type: 'object',
    properties: {
      strategy: { type: 'string', enum: ['single', 'fusion'] },
      task: { type: 'string' },
      workers: { type: 'integer', minimum: 1, maximum: 3 },
      timeout: { type: 'number', minimum: 100, maximum: 3_600_000 },
    },
  },
  prepare: ({ strategy, task, workers, timeout: timeoutMs }, context) => ({
    summary: strategy === 'fusion' ? 'fusion' : 'EnterPlanMode',
    // Whatever comes after it must wait for the mode that it sets.
    effects: [{ kind: 'session' }, { kind: 'delegate' }],
    async run({ signal }) {
      if (context.depth > 0 || (!context.ui.interactive && context.mode !== 'plan'))
        throw new Error('Nobody is here to approve a plan, so go on with the work.');
      controlOf(context).setMode('plan');
      if (strategy !== 'fusion') return 'Plan mode is on.';
      const plans = await (await import('./fusion.ts')).fuse({ task, workers, timeoutMs }, boundTo(signal, context));
      return { content: `Plan mode is on. ${plans}`, view: { kind: 'text', text: 'Plan mode is on.' } };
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
    run: async ({ callId }) => (await import('./review.ts')).reviewPlan(plan, planFile(context), callId, context),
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
        if (args === 'off') setFusion(false, context);
        if (args !== 'off') controlOf(context).setMode('plan');
        else if (wasOn) controlOf(context).setMode('default');
        const written =
          wasOn && !args ? await context.workspace.readFile(planFile(context)).catch(() => undefined) : undefined;
        if (written) context.ui.show({ kind: 'markdown', text: Buffer.from(written).toString() });
        else context.ui.show(args === 'off' ? 'Plan mode is off.' : 'Plan mode is on.');
        if (args && args !== 'off') context.enqueueTurn(args);
      },
    },
    {
      name: 'fusion',
      argumentHint: '[task|off]',
      description: 'Plan with three planners at once',
      run(task, context) {
        if (task === 'off') {
          setFusion(false, context);
          return context.ui.show('Fusion is off.');
        }
        controlOf(context).setMode('plan');
        setFusion(true, context);
        if (task) context.enqueueTurn(task);
        else context.ui.show('Your next prompt goes to three planners.');
      },
    },
  ],
  load(context) {
    let hasPrompt = false;
    if (context.depth === 0)
      context.provide(MODE_VARIANT, { mode: 'plan', toggle: () => setFusion(!isFusionDue(context), context) });
    if (context.records(FUSION).length > 0) setFusion(isFusionDue(context), context);
    const tell = (): void => {
      const ending =
        context.ui.interactive && context.depth === 0
          ? `Keep the plan in ${planFile(context)}, then call ExitPlanMode.`
          : 'Give the plan as your answer.';
      if (context.mode === 'plan')
        context.pin('mode', `Plan mode is on: read and search, but change nothing. ${ending}`);
      else if (context.log.pinned('mode')) context.pin('mode', 'Plan mode is off.');
    };
    return {
      beforeTurn({ prompt }) {
        hasPrompt = prompt.length > 0 && isFusionDue(context);
        if (!isFusionDue(context) && isFusionOn(context)) setFusion(false, context);
        tell();
      },
      // Not before the turn, so that the prompt is in the log, and on the screen, while the planners work.
      async beforeRequest() {
        if (hasPrompt) {
          hasPrompt = false;
          const bound = boundTo(context.signal, context);
          context.note('plans', await (await import('./fusion.ts')).fuse({}, bound));
          setFusion(false, context);
        }
        tell();
      },
    };
  },
});
