import { controlOf } from '../../core/control.ts';
import type { Context } from '../../core/extension.ts';
import { decodeSaved } from '../../core/unicode.ts';

const CHOICES = [
  { value: 'acceptEdits', label: 'Yes, and accept its edits' },
  { value: 'default', label: 'Yes, and ask before each edit' },
  { value: 'edit', label: 'Edit the plan first' },
  { value: 'no', label: 'No, keep planning' },
];

/** Only a person can end plan mode. Gives what the model is told. */
export async function reviewPlan(given: string | undefined, path: string, context: Context): Promise<string> {
  const { ui, workspace } = context;
  if (context.mode !== 'plan') throw new Error('Plan mode is not on, so go on with the work.');
  const proposed = given?.trim() || decodeSaved(await workspace.readFile(path).catch(() => new Uint8Array())).trim();
  if (!proposed) throw new Error(`There is no plan. Give it as plan, or write it to ${path}.`);
  await workspace.writeFile(path, Buffer.from(proposed));
  if (!ui.interactive || context.depth > 0)
    return 'Nobody is here to approve it, so plan mode stays on. Give the plan as your answer.';

  let plan = proposed;
  for (;;) {
    ui.show({ kind: 'markdown', text: plan });
    const choice = await ui.select('Carry out this plan?', CHOICES);
    if (choice === 'edit') {
      plan = (await ui.input('The plan', { initial: plan, isLong: true }))?.trim() || plan;
      await workspace.writeFile(path, Buffer.from(plan));
      continue;
    }
    const edits = plan === proposed ? '' : ` They changed it to:\n\n${plan}`;
    if (choice === 'acceptEdits' || choice === 'default') {
      controlOf(context).setMode(choice);
      return `The user approved the plan. Carry it out.${edits}`;
    }
    const reason = choice && (await ui.input('What should change?'))?.trim();
    if (!reason) context.endTurn({ reason: 'done' });
    return `The user did not approve the plan${reason ? `, saying: ${reason}` : '.'}${edits}`;
  }
}
