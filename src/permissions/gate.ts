import { type MaybePromise, unlessAborted } from '../core/async.ts';
import { messageOf } from '../core/errors.ts';
import type { Decision, Gate, Intent, PermissionMode } from '../core/gate.ts';
import { judge, type Policy } from './policy.ts';

export interface ApprovalRequest extends Intent {
  /** Why this needs approval, such as "it runs a command". */
  reason: string;
  /** Aborts when the answer is no longer wanted. */
  signal: AbortSignal;
}

/** A refusal's `reason` is passed on to the model. */
export type Approval = boolean | { allow: boolean; reason?: string };

export type Approver = (request: ApprovalRequest) => MaybePromise<Approval>;

export function createGate(policy: Policy, currentMode: () => PermissionMode, approve: Approver | undefined): Gate {
  /** Children share the gate, and a person is asked one thing at a time. */
  let lastQuestion: Promise<unknown> = Promise.resolve();
  return {
    async decide(intent, signal): Promise<Decision> {
      const mode = currentMode();
      const { answer, reason } = judge(intent, mode, policy);
      if (answer === 'run' || answer === 'refuse') return { allowed: answer === 'run', reason };
      if (mode === 'dontAsk')
        return { allowed: false, reason: `${reason}, which needs approval, and this mode never asks` };
      if (!approve) return { allowed: false, reason: `${reason}, which needs approval, and there is nobody to ask` };
      try {
        const question = lastQuestion.then(() => {
          signal.throwIfAborted();
          return unlessAborted(approve({ ...intent, reason, signal }), signal);
        });
        lastQuestion = question.catch(() => {});
        const approval = await question;
        const { allow, reason: said } =
          typeof approval === 'object' ? approval : { allow: approval, reason: undefined };
        if (allow === true) return { allowed: true, reason: 'the user approved it' };
        return { allowed: false, reason: said ? `the user declined, saying: ${said}` : 'the user declined' };
      } catch (error) {
        return { allowed: false, reason: `asking for approval failed (${messageOf(error)})` };
      }
    },
  };
}
