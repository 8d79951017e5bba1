import { randomUUID } from 'node:crypto';
import type { Choice, HandedCall, Questions } from '../../service/client.ts';
import { isObject, own } from '../../util/index.ts';
import type { Approvals } from './approvals.ts';

const YES_OR_NO = ['Yes', 'No'].map((label) => ({ label }));
const [CANCEL, LEAVE_EMPTY] = ['Cancel', 'Leave it empty'];

/**
 * The one dialog that every client has is that of `AskUserQuestion`, so the questions of commands and extensions take
 * its form. A client that allows the call without answering has dismissed the question.
 */
export function questionsThrough(approvals: Approvals): Questions {
  const handOver = ({ tool, input, callId = randomUUID() }: HandedCall, signal: AbortSignal) =>
    approvals.ask({ tool_name: tool, input, tool_use_id: callId, requires_user_interaction: true }, signal);

  async function ask(
    question: string,
    choices: readonly Omit<Choice, 'value'>[],
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const options = choices.map(({ label, detail = '' }) => ({ label, description: detail }));
    const questions = [{ question, header: 'harness', multiSelect: false, options }];
    const back = await handOver({ tool: 'AskUserQuestion', input: { questions } }, signal);
    const answer = 'input' in back && isObject(back.input.answers) && own(back.input.answers, question);
    return typeof answer === 'string' ? answer : undefined;
  }

  return {
    handOver,
    async select(title, choices, signal) {
      // The answer is a label, so no two may be alike.
      const areDistinct = new Set(choices.map(({ label }) => label)).size === choices.length;
      const shown = areDistinct
        ? choices
        : choices.map((choice, at) => ({ ...choice, label: `${at + 1}. ${choice.label}` }));
      const answer = await ask(title, shown, signal);
      return shown.find(({ label }) => label === answer)?.value;
    },
    confirm: async (question, signal) => (await ask(question, YES_OR_NO, signal)) === 'Yes',
    async input(title, { initial, secret, isLong }, signal) {
      // A client may log or relay its dialogs, and has no editor.
      if (secret || isLong) return undefined;
      const answer = await ask(title, [{ label: initial || LEAVE_EMPTY }, { label: CANCEL }], signal).catch(
        () => undefined,
      );
      return answer === CANCEL ? undefined : answer === LEAVE_EMPTY ? '' : answer;
    },
  };
}
