import type { Restrictions } from '../core/action.ts';
import type { NetworkAccess } from '../core/confinement.ts';
import type { Context } from '../core/context.ts';
import type { Clearance, Counsel, Gate, Intent } from '../core/gate.ts';
import { type InTurn, type JsonObject, type MaybePromise, messageOf, unlessAborted } from '../util/index.ts';
import { fixFor } from './fix.ts';
import { judge } from './policy.ts';
import { isUnreadable } from './tool-limits.ts';
import type { Policy, Remedy, Verdict } from './verdict.ts';

export interface ApprovalRequest extends Intent {
  /** Why this needs approval, such as "it runs a command". */
  reason: string;
  /** The question, where it is not whether to allow the tool. */
  title?: string;
  /** What could be allowed from now on, the narrowest first. */
  always: string[];
  /** What each of those stands for. */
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
  /** Of the session at the top, whose mode and whose user's requests count for its children too. */
  context(): Context;
  approve: Approver | undefined;
  remember(remedy: Remedy): Promise<void>;
  onForward?: NetworkAccess['onForward'];
  /** Shared by the session and its children, since a person is asked one thing at a time. */
  readonly inTurn: InTurn;
}

export function createGate(policy: Policy, keeper: GateKeeper): Gate {
  async function askPerson(
    intent: Intent,
    verdict: Verdict,
    counsel: Counsel,
    signal: AbortSignal,
  ): Promise<Clearance> {
    const { answer, reason, remedies = [] } = verdict;
    const { approve, inTurn } = keeper;
    const fix = fixFor(verdict);
    if (keeper.context().mode === 'dontAsk')
      return { allowed: false, reason: `${reason}, which needs approval, and this mode never asks`, fix };
    if (counsel.isPersonsOwn) return { allowed: true, isByPerson: true, reason: 'the user approved it, with changes' };
    const ruling = await counsel.rule?.({ reason, rules: remedies[0]?.allow ?? [] });
    if (ruling && (!ruling.allowed || answer === 'ask')) {
      const rewritten = ruling.allowed ? ruling.input : undefined;
      return { allowed: ruling.allowed === true && !rewritten, reason: ruling.reason, rewritten };
    }
    const needs = answer === 'mustAsk' ? 'always needs' : 'needs';
    if (!approve)
      return { allowed: false, reason: `${reason}, which ${needs} approval, and there is nobody to ask`, fix };
    const approval = await inTurn(() => {
      signal.throwIfAborted();
      counsel.onAsked?.();
      const always = remedies.map(({ label }) => label);
      return unlessAborted(approve({ ...intent, reason, always, remedies, signal }), signal);
    });
    const {
      allow,
      reason: said,
      always = -1,
      input,
    } = typeof approval === 'object' ? approval : ({ allow: approval } as Exclude<Approval, boolean>);
    if (allow !== true)
      return { allowed: false, reason: said ? `the user declined, saying: ${said}` : 'the user declined' };
    const remedy = remedies[always];
    if (remedy) await keeper.remember(remedy);
    if (input) return { allowed: false, isByPerson: true, reason: 'the user changed it', rewritten: input };
    return {
      allowed: true,
      isByPerson: true,
      reason: `the user approved it${remedy ? `, and ${remedy.label} from now on` : ''}`,
    };
  }

  async function settle(intent: Intent, verdict: Verdict, counsel: Counsel, signal: AbortSignal): Promise<Clearance> {
    const { answer, reason } = verdict;
    const { advice } = counsel;
    const context = keeper.context();
    if (answer === 'refuse') return { allowed: false, reason };
    if (answer === 'mustAsk') return askPerson(intent, verdict, counsel, signal);
    if (advice?.answer === 'ask') {
      // A yes answers the gate's own concern too, so that is told. No rule would spare the question, so none is offered.
      const both = answer === 'run' ? advice.reason : `${reason}, and ${advice.reason}`;
      return askPerson(intent, { answer: answer === 'run' ? 'ask' : answer, reason: both }, counsel, signal);
    }
    if (answer === 'run') return { allowed: true, reason };
    if (answer === 'ask' && advice?.answer === 'allow') return { allowed: true, reason: advice.reason };
    return answer === 'ask' && context.mode === 'auto'
      ? (await import('./auto.ts')).judgeAutomatically(intent, reason, context)
      : askPerson(intent, verdict, counsel, signal);
  }

  async function decide(intent: Intent, signal: AbortSignal, counsel: Counsel): Promise<Clearance> {
    const context = keeper.context();
    const verdict = await judge(intent, context.mode, policy);
    const { answer, writes, named, gitFolders = [] } = verdict;
    const { isByPerson, ...decision } = await settle(intent, verdict, counsel, signal);
    if (!decision.allowed) return decision.rewritten ? { ...decision, isByPerson } : decision;

    // What the small model or an extension allows gains nothing in the sandbox.
    const grant = isByPerson || answer === 'run' ? verdict.grant : undefined;
    const isAsked = answer !== 'run' && isByPerson;
    const env =
      isAsked || gitFolders.length === 0
        ? undefined
        : await (await import('./quiet-git.ts')).quietGitEnvironment(gitFolders, policy.workspace);
    const free = { env, isApproved: isAsked };
    const restrictions: Restrictions =
      verdict.confine && !(isAsked && grant === 'exit')
        ? await (await import('./restrict.ts')).confine(
            verdict,
            grant === 'exit' ? undefined : grant,
            free,
            { intent, onAsked: counsel.onAsked },
            policy,
            keeper,
          )
        : free;
    const opensGit = verdict.gitParts?.some(({ opening }) => opening?.writable.length);
    const isAllConfined = !verdict.gitParts?.some(({ outsideIn }) => outsideIn);
    const readOnly = (isAllConfined ? restrictions.confinement : undefined)?.protected.filter(
      (path) => !(opensGit && path.endsWith('/.git')),
    );
    const footprint = verdict.footprint && { ...verdict.footprint, readOnly, opensGit };
    return { ...decision, writes, named, footprint, restrictions };
  }

  return {
    decide: (intent, signal, counsel = {}) =>
      decide(intent, signal, counsel).catch((error: unknown) => ({
        allowed: false,
        reason: `it could not be checked (${messageOf(error)})`,
      })),

    hiddenUnder(root) {
      const covering = (rules: Policy['rules']['deny']) =>
        rules.flatMap(({ tool, paths }) => (tool === 'read' && paths) || []);
      // What asks about the root itself has had its answer.
      const patterns = [
        ...covering(policy.rules.deny),
        ...covering(policy.rules.ask).filter(({ matches }) => !matches(root)),
      ];
      return (path) => patterns.some(({ matches }) => matches(path)) || isUnreadable(path, policy);
    },
  };
}
