// A server's questions to the user.
import type { ElicitRequest, ElicitResult } from '@modelcontextprotocol/client';
import type { Choice, Ui } from '../../../plugin/index.ts';
import { openInBrowser } from '../../../plugin/net.ts';
import { findFault, oneLine, type Schema } from '../../../util/index.ts';
import type { ServerContext } from './entry.ts';

type Answers = NonNullable<ElicitResult['content']>;
type Answer = Answers[string];

export async function elicit(
  server: string,
  params: ElicitRequest['params'],
  { ui, setup, local }: ServerContext,
): Promise<ElicitResult> {
  const title = `MCP server ${server} asks: ${oneLine(params.message, 1000)}`;
  if (!ui?.interactive) {
    ui?.warn(`${title} There is nobody to answer.`);
    return { action: 'cancel' };
  }
  if (params.mode !== 'url') return fillForm(title, params.requestedSchema as Schema, ui);

  const url = new URL(params.url);
  if (!/^https?:$/.test(url.protocol) || !(await ui.confirm(`${title} Open ${url.href}?`)))
    return { action: 'decline' };
  ui.show(`If no browser opens, go to ${url.href}`);
  await openInBrowser(url.href, setup.env, local);
  return { action: 'accept' };
}

/** The form is a list of its fields, so that nothing is sent before the user has seen all of it. */
async function fillForm(title: string, { properties = {}, required = [] }: Schema, ui: Ui): Promise<ElicitResult> {
  const fields = Object.entries(properties);
  const answers = new Map(
    fields.flatMap(([name, field]) => (field.default === undefined ? [] : [[name, field.default as Answer]])),
  );
  for (;;) {
    const missing = fields.findIndex(([name]) => required.includes(name) && !answers.has(name));
    // The ways out come first, since a long form runs off the screen.
    const picked = await ui.select(title, [
      missing < 0 ? { value: 'accept', label: 'Send' } : { value: String(missing), label: 'Fill in what is required' },
      { value: 'decline', label: 'Decline' },
      ...fields.map(([name, field], at) => ({
        value: String(at),
        label: oneLine(String(field.title ?? name), 60),
        detail: oneLine(String(answers.get(name) ?? (required.includes(name) ? '(required)' : ''))),
      })),
    ]);
    if (picked === 'accept') return { action: 'accept', content: Object.fromEntries(answers) };
    const [name, field] = fields[Number(picked)] ?? [];
    if (name === undefined || !field) return { action: picked === 'decline' ? 'decline' : 'cancel' };

    const answer = await ask(oneLine(field.description ?? name), field, answers.get(name), ui);
    if (answer === undefined) continue;
    const fault = answer === '' ? undefined : await findFault(field, answer);
    if (fault) ui.warn(`${name} ${fault.problem}.`);
    else if (answer === '') answers.delete(name);
    else answers.set(name, answer);
  }
}

async function ask(title: string, field: Schema, current: Answer | undefined, ui: Ui): Promise<Answer | undefined> {
  if (field.type === 'boolean') return ui.confirm(title);
  const choices = choicesOf(field.items ?? field);
  if (field.type === 'array') return pickSeveral(title, choices, Array.isArray(current) ? current : [], ui);
  if (choices.length > 0) return ui.select(title, choices);
  const typed = await ui.input(title, { initial: current === undefined ? undefined : String(current) });
  const isNumber = field.type !== 'string' && typed?.trim() && Number.isFinite(Number(typed));
  return isNumber ? Number(typed) : typed;
}

function choicesOf({ enum: values = [], enumNames, oneOf, anyOf }: Schema): Choice[] {
  const titled = (oneOf ?? anyOf) as { const: string; title: string }[] | undefined;
  const names = (enumNames ?? values) as string[];
  return (
    titled?.map((option) => ({ value: option.const, label: oneLine(option.title) })) ??
    values.map((value, at) => ({ value: String(value), label: oneLine(String(names[at] ?? value)) }))
  );
}

async function pickSeveral(title: string, choices: Choice[], initial: string[], ui: Ui): Promise<string[] | undefined> {
  const chosen = new Set(initial);
  for (;;) {
    const rows = choices.map(({ value, label }, at) => ({
      value: String(at),
      label: `[${chosen.has(value) ? 'x' : ' '}] ${label}`,
    }));
    const picked = await ui.select(title, [{ value: 'done', label: 'Done' }, ...rows]);
    const choice = choices[Number(picked)];
    if (!choice) return picked === undefined ? undefined : [...chosen];
    if (!chosen.delete(choice.value)) chosen.add(choice.value);
  }
}
