import type { Case } from './command-case.ts';
import { mayStop, stops } from './command-rules.ts';
import { editsFreely, objectionTo } from './judge-path.ts';
import { fitsCommand, type Rule } from './rules.ts';
import type { Verdict } from './verdict.ts';

const mustAsk = (reason: string): Verdict => ({ answer: 'mustAsk', reason });

export const EXPOSURE = mustAsk('it could show a file that a rule denies');
const EXPOSURE_BY_GIT = mustAsk(`${EXPOSURE.reason} (naming other files after -- needs no approval)`);

/** What holds against a command line in every mode, and whatever else allows it. */
export function objectionsTo(it: Case): Verdict[] {
  const { effect, line, rules, policy } = it;
  const fits = (rule: Rule): boolean =>
    line.steps.some((step) => stops(rule, step)) ||
    (rule.specifier !== undefined && fitsCommand(rule.specifier, effect.command.trim()));
  const mayFit = (rule: Rule): boolean =>
    rule.specifier !== undefined && (line.opaque !== undefined || line.steps.some((step) => mayStop(rule, step)));

  const denied = rules.deny.find(fits);
  if (denied) return [{ answer: 'refuse', reason: `the rule ${denied.text} denies it` }];
  if (policy.sandbox.mode === 'always' && effect.sandbox !== 'inside')
    return [{ answer: 'refuse', reason: 'the settings let no command out of the sandbox' }];

  const asked = rules.ask.find(fits);
  const feared = [...rules.deny, ...rules.ask].find(mayFit);
  return [
    ...(asked ? [mustAsk(`the rule ${asked.text} asks for it`)] : []),
    ...objectionsToPaths(it),
    ...objectionsToPrograms(it),
    ...(feared ? [mustAsk(`the rule ${feared.text} may apply to a part that is only known when it runs`)] : []),
    ...(line.steps.some(({ exposes }) => exposes === 'history') ? [EXPOSURE_BY_GIT] : []),
  ];
}

function objectionsToPaths({ line, policy }: Case): Verdict[] {
  // A name is no secret.
  const touched = line.steps.flatMap((step) => (step.reading?.depth === 'names' ? [] : step.accesses));
  return [...touched, ...line.redirects].flatMap((access) => objectionTo(access, policy) ?? []);
}

/** The sandbox can't keep a program from every file. So under a bare `Read` or `Edit` it is no reason to run one unasked. */
function objectionsToPrograms({ mode, policy, acting, lineRule, ruleFor }: Case): Verdict[] {
  const rule = [...policy.rules.deny, ...policy.rules.ask].find(coversAllFiles);
  if (!rule || !editsFreely(mode) || lineRule || acting.every(ruleFor)) return [];
  return [{ answer: 'askPerson', reason: `it could get round the rule ${rule.text}` }];
}

const coversAllFiles = ({ tool, specifier }: Rule): boolean =>
  specifier === undefined && (tool === 'read' || tool === 'edit');
