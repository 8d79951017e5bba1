import type { NetworkAccess } from '../core/confinement.ts';
import type { Context } from '../core/context.ts';
import type { Intent } from '../core/gate.ts';
import type { InTurn, JsonObject, MaybePromise } from '../util/index.ts';
import { shellQuoted } from '../util/index.ts';
import type { Remedy, Verdict } from './verdict.ts';

/** The flag that would have spared a question which nobody was there to answer, where there is one. */
export function fixFor({ remedies = [], answer, exactRule }: Verdict): string | undefined {
  if (remedies.some(({ acceptsEdits }) => acceptsEdits)) return '--permission-mode acceptEdits';
  const [{ allow, excludedCommands } = {}] = remedies;
  if (allow?.length) return `--allowedTools ${allow.map(shellQuoted).join(' ')}`;
  if (exactRule && answer === 'askPerson') return `--allowedTools ${shellQuoted(exactRule)}`;
  return excludedCommands && `--settings ${shellQuoted(JSON.stringify({ sandbox: { excludedCommands } }))}`;
}

export interface ApprovalRequest extends Intent {
  /** Why this needs approval, such as "it runs a command". */
  reason: string;
  /** The question, where it is not whether to allow the tool. */
  title?: string;
  /** What could be allowed from now on, the narrowest first. */
  always: string[];
  /** The change behind each entry of `always`. */
  remedies?: readonly Remedy[];
  /** Aborts when the answer is no longer wanted. */
  signal: AbortSignal;
}

/** A refusal's `reason` is passed on to the model. `always` picks from the request's list, by index. */
export type Approval =
  | boolean
  | {
      allow: boolean;
      reason?: string;
      always?: number;
      /** What is allowed in place of the call's own input. It goes through the hooks and the rules again. */
      input?: JsonObject;
    };

export type Approver = (request: ApprovalRequest) => MaybePromise<Approval>;

export interface GateKeeper {
  /** The top session's context. Its mode and its user's requests count for its children too. */
  context(): Context;
  approve: Approver | undefined;
  remember(remedy: Remedy): Promise<void>;
  onForward?: NetworkAccess['onForward'];
  /** Shared by the session and its children, since a person is asked one thing at a time. */
  readonly inTurn: InTurn;
}

/** An approver's answer in its long form. Only a literal `true` allows. */
export function readApproval(approval: Approval): Exclude<Approval, boolean> {
  return typeof approval === 'object' ? { ...approval, allow: approval.allow === true } : { allow: approval === true };
}
