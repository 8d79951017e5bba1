import type { ToolOutput, Ui } from '../../../plugin/index.ts';
import { type Infer, isObject, own } from '../../../util/index.ts';
import type { QUESTION } from './schema.ts';

type Question = Infer<typeof QUESTION>;

const NO_ANSWER = 'The user did not answer.';
/** A longer one may not fit beside its label. */
const SHORT_DESCRIPTION = 40;

export async function askAll(questions: readonly Question[], callId: string | undefined, ui: Ui): Promise<ToolOutput> {
  const handed = await ui.handOver({ callId, tool: 'AskUserQuestion', input: { questions: questions.map(inFull) } });
  if (handed && 'refusal' in handed) return { content: `${NO_ANSWER} ${handed.refusal}`.trim(), isError: true };
  const rows: string[][] = [];
  for (const question of questions) {
    const answer = handed ? answerIn(handed.input.answers, question) : await ask(question, ui);
    rows.push([question.question, answer ?? NO_ANSWER]);
    if (answer === undefined && !handed) break;
  }
  return { content: rows.map((row) => row.join('\n')).join('\n\n'), view: { kind: 'table', rows } };
}

/** Clients count on the fields that a model may leave out. */
const inFull = ({ header = '', multiSelect = false, options, question }: Question): Question => ({
  question,
  header,
  multiSelect,
  options: options.map(({ label, description = '' }) => ({ label, description })),
});

const answerIn = (answers: unknown, { question }: Question): string | undefined =>
  [(isObject(answers) && own(answers, question)) || []].flat().join(', ') || undefined;

/** Several answers are ticked one at a time, so that any front end that can select can ask. */
async function ask({ question, options, multiSelect }: Question, ui: Ui): Promise<string | undefined> {
  const ticked = new Set<string>();
  for (;;) {
    const mark = (label: string): string => (multiSelect ? `[${ticked.has(label) ? 'x' : ' '}] ${label}` : label);
    const picked = await ui.select(question, [
      ...options.map(({ label, description = '' }, at) => ({
        value: String(at),
        label: mark(label),
        detail: description,
        preview: description.length > SHORT_DESCRIPTION ? description : undefined,
      })),
      { value: 'other', label: 'Something else' },
      ...(ticked.size > 0 ? [{ value: 'done', label: 'Done' }] : []),
    ]);
    if (picked === undefined) return undefined;
    if (picked === 'done') return [...ticked].join(', ');
    if (picked === 'other') {
      const own = (await ui.input(question))?.trim();
      if (own) return [...ticked.add(own)].join(', ');
      continue;
    }
    const label = options[Number(picked)]?.label ?? picked;
    if (!multiSelect) return label;
    if (!ticked.delete(label)) ticked.add(label);
  }
}
