import type { Restrictions } from '../core/action.ts';
import type { Clearance, DecideOptions, Gate, Intent } from '../core/gate.ts';
import { messageOf, unlessAborted } from '../util/index.ts';
import type { GateKeeper } from './approval.ts';
import { fixFor, readApproval } from './approval.ts';
import { judge } from './judge/call.ts';
import { isUnreadable } from './judge/tool-limits.ts';
import type { Policy } from './policy.ts';
import type { Verdict } from './verdict.ts';

export function createGate(policy: Policy, keeper: GateKeeper): Gate {
  async function askPerson(
    intent: Intent,
    verdict: Verdict,
    options: DecideOptions,
    signal: AbortSignal,
  ): Promise<Clearance> {
    const { answer, reason, remedies = [] } = verdict;
    const { approve, inTurn } = keeper;
    const fix = fixFor(verdict);
    if (keeper.context().mode === 'dontAsk')
      return { allowed: false, reason: `${reason}, which needs approval, and this mode never asks`, fix };
    if (options.isPersonsOwn) return { allowed: true, isByPerson: true, reason: 'the user approved it, with changes' };
    const ruling = await options.rule?.({ reason, rules: remedies[0]?.allow ?? [] });
    if (ruling && (!ruling.allowed || answer === 'ask')) {
      const rewritten = ruling.allowed ? ruling.input : undefined;
      return { allowed: ruling.allowed === true && !rewritten, reason: ruling.reason, rewritten };
    }
    const needs = answer === 'mustAsk' ? 'always needs' : 'needs';
    if (!approve)
      return { allowed: false, reason: `${reason}, which ${needs} approval, and there is nobody to ask`, fix };
    const approval = await inTurn(() => {
      signal.throwIfAborted();
      options.onAsked?.();
      const always = remedies.map(({ label }) => label);
      return unlessAborted(approve({ ...intent, reason, always, remedies, signal }), signal);
    });
    const { allow, reason: said, always = -1, input } = readApproval(approval);
    if (!allow) return { allowed: false, reason: said ? `the user declined, saying: ${said}` : 'the user declined' };
    const remedy = remedies[always];
    if (remedy) await keeper.remember(remedy);
    if (input) return { allowed: false, isByPerson: true, reason: 'the user changed it', rewritten: input };
    return {
      allowed: true,
      isByPerson: true,
      reason: `the user approved it${remedy ? `, and ${remedy.label} from now on` : ''}`,
    };
  }

  async function settle(
    intent: Intent,
    verdict: Verdict,
    options: DecideOptions,
    signal: AbortSignal,
  ): Promise<Clearance> {
    const { answer, reason } = verdict;
    const { advice } = options;
    const context = keeper.context();
    if (answer === 'refuse') return { allowed: false, reason };
    if (answer === 'mustAsk') return askPerson(intent, verdict, options, signal);
    if (advice?.answer === 'ask') {
      // A yes also settles the gate's own concern, so the question names both. No rule would spare an extension's
      // question, so none is offered.
      const both = answer === 'run' ? advice.reason : `${reason}, and ${advice.reason}`;
      return askPerson(intent, { answer: answer === 'run' ? 'ask' : answer, reason: both }, options, signal);
    }
    if (answer === 'run') return { allowed: true, reason };
    if (answer === 'ask' && advice?.answer === 'allow') return { allowed: true, reason: advice.reason };
    return answer === 'ask' && context.mode === 'auto'
      ? (await import('./auto.ts')).judgeAutomatically(intent, reason, context)
      : askPerson(intent, verdict, options, signal);
  }

  async function decide(intent: Intent, signal: AbortSignal, options: DecideOptions): Promise<Clearance> {
    const context = keeper.context();
    const verdict = await judge(intent, context.mode, policy);
    const { answer, writes, named, gitFolders = [] } = verdict;
    const { isByPerson, ...decision } = await settle(intent, verdict, options, signal);
    if (!decision.allowed) return decision.rewritten ? { ...decision, isByPerson } : decision;

    // Only a person's approval or a rule opens more of the sandbox. A yes from the small model or an extension does
    // not.
    const grant = isByPerson || answer === 'run' ? verdict.grant : undefined;
    const isAsked = answer !== 'run' && isByPerson;
    const env =
      isAsked || gitFolders.length === 0
        ? undefined
        : await (await import('./git/quiet.ts')).quietGitEnvironment(gitFolders, policy.workspace);
    const free = { env, isApproved: isAsked };
    const restrictions: Restrictions =
      verdict.confine && !(isAsked && grant === 'exit')
        ? await (await import('./sandbox/restrictions.ts')).confine(
            verdict,
            grant === 'exit' ? undefined : grant,
            free,
            { intent, onAsked: options.onAsked },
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
    decide: (intent, signal, options = {}) =>
      decide(intent, signal, options).catch((error: unknown) => ({
        allowed: false,
        reason: `it could not be checked (${messageOf(error)})`,
      })),

    hiddenUnder(root) {
      const covering = (rules: Policy['rules']['deny']) =>
        rules.flatMap(({ tool, paths }) => (tool === 'read' && paths) || []);
      // An ask rule that covers the root was answered when the search was approved.
      const patterns = [
        ...covering(policy.rules.deny),
        ...covering(policy.rules.ask).filter(({ matches }) => !matches(root)),
      ];
      return (path) => patterns.some(({ matches }) => matches(path)) || isUnreadable(path, policy);
    },
  };
}
