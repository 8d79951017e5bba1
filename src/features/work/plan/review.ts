import { type Context, controlOf, type HandedBack, type ToolOutput } from '../../../plugin/index.ts';
import { decodeSaved } from '../../../util/index.ts';

const CHOICES = [
  { value: 'acceptEdits', label: 'Yes, and accept its edits' },
  { value: 'default', label: 'Yes, and ask before each edit' },
  { value: 'edit', label: 'Edit the plan first' },
  { value: 'no', label: 'No, keep planning' },
];

const APPROVED = 'The user approved the plan. Carry it out.';

/** Only a person can end plan mode. Gives what the model is told. */
export async function reviewPlan(
  given: string | undefined,
  path: string,
  callId: string | undefined,
  context: Context,
): Promise<ToolOutput | string> {
  const { ui, workspace } = context;
  if (context.mode !== 'plan') throw new Error('Plan mode is not on, so go on with the work.');
  const proposed = given?.trim() || decodeSaved(await workspace.readFile(path).catch(() => new Uint8Array())).trim();
  if (!proposed) throw new Error(`There is no plan. Give it as plan, or write it to ${path}.`);
  await workspace.writeFile(path, Buffer.from(proposed));
  if (!ui.interactive || context.depth > 0)
    return 'Nobody is here to approve it, so plan mode stays on. Give the plan as your answer.';

  const handed = await ui.handOver({ callId, tool: 'ExitPlanMode', input: { plan: proposed, planFilePath: path } });
  if (handed) return heed(handed, proposed, path, context);

  let plan = proposed;
  for (;;) {
    // The proposed plan is in the log already, as the call's input.
    (plan === given?.trim() ? ui : context.log).show({ kind: 'markdown', text: plan });
    const choice = await ui.select('Carry out this plan?', CHOICES);
    if (choice === 'edit') {
      plan = (await ui.input('The plan', { initial: plan, isLong: true }))?.trim() || plan;
      await workspace.writeFile(path, Buffer.from(plan));
      continue;
    }
    const edits = editsTo(proposed, plan);
    if (choice === 'acceptEdits' || choice === 'default') {
      controlOf(context).setMode(choice);
      return APPROVED + edits;
    }
    const reason = choice && (await ui.input('What should change?'))?.trim();
    return decline(reason, edits, context);
  }
}

async function heed(
  answer: HandedBack,
  proposed: string,
  path: string,
  context: Context,
): Promise<ToolOutput | string> {
  if ('refusal' in answer) return decline(answer.refusal, '', context);
  const plan = (typeof answer.input.plan === 'string' && answer.input.plan.trim()) || proposed;
  await context.workspace.writeFile(path, Buffer.from(plan));
  // The client may have chosen another mode with its answer.
  if (context.mode === 'plan') controlOf(context).setMode('default');
  return APPROVED + editsTo(proposed, plan);
}

function decline(reason: string | undefined, edits: string, context: Context): ToolOutput {
  if (!reason) context.endTurn({ reason: 'done' });
  return {
    content: `The user did not approve the plan${reason ? `, saying: ${reason}` : '.'}${edits}`,
    isDeclined: true,
  };
}

const editsTo = (proposed: string, plan: string): string =>
  plan === proposed ? '' : ` They changed it to:\n\n${plan}`;
