import { editsFreely, objectionTo } from '../judge/path.ts';
import { mayStop, stopsLine } from '../rules/commands.ts';
import type { Rule } from '../rules/rule.ts';
import type { Verdict } from '../verdict.ts';
import { askedBy, deniedBy } from '../verdict.ts';
import type { CommandFacts } from './facts.ts';

const mustAsk = (reason: string): Verdict => ({ answer: 'mustAsk', reason });

export const SHOWS_DENIED_FILE = mustAsk('it could show a file that a rule denies');
const SHOWS_DENIED_HISTORY = mustAsk(`${SHOWS_DENIED_FILE.reason} (naming other files after -- needs no approval)`);

/** The reasons to refuse or ask that hold in every mode, whatever allow rules say. */
export function objectionsTo(facts: CommandFacts): Verdict[] {
  const { effect, line, rules, policy } = facts;
  const fits = (rule: Rule): boolean => stopsLine(rule, effect.command, line.steps);
  const mayFit = (rule: Rule): boolean =>
    rule.specifier !== undefined &&
    (line.unknownPrograms !== undefined || line.steps.some((step) => mayStop(rule, step)));

  const denied = rules.deny.find(fits);
  if (denied) return [deniedBy(denied)];
  if (policy.sandbox.mode === 'always' && effect.sandbox !== 'inside')
    return [{ answer: 'refuse', reason: 'the settings let no command out of the sandbox' }];

  const asked = rules.ask.find(fits);
  const feared = [...rules.deny, ...rules.ask].find(mayFit);
  return [
    ...(asked ? [askedBy(asked)] : []),
    ...objectionsToPaths(facts),
    ...objectionsToPrograms(facts),
    ...(feared ? [mustAsk(`the rule ${feared.text} may apply to a part that is only known when it runs`)] : []),
    ...(line.steps.some(({ exposes }) => exposes === 'history') ? [SHOWS_DENIED_HISTORY] : []),
  ];
}

function objectionsToPaths({ line, policy }: CommandFacts): Verdict[] {
  // Read rules protect content, so a step that only lists names passes.
  const touched = line.steps.flatMap((step) => (step.reading?.depth === 'names' ? [] : step.accesses));
  return [...touched, ...line.redirects].flatMap((access) => objectionTo(access, policy) ?? []);
}

/** The sandbox can't keep a program from every file. So under a bare `Read` or `Edit` it is no reason to run one unasked. */
function objectionsToPrograms({ mode, policy, acting, lineRule, ruleFor }: CommandFacts): Verdict[] {
  const rule = [...policy.rules.deny, ...policy.rules.ask].find(coversAllFiles);
  if (!rule || !editsFreely(mode) || lineRule || acting.every(ruleFor)) return [];
  return [{ answer: 'askPerson', reason: `it could get round the rule ${rule.text}` }];
}

const coversAllFiles = ({ tool, specifier }: Rule): boolean =>
  specifier === undefined && (tool === 'read' || tool === 'edit');
