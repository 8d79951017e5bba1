import type { Effect } from '../../core/action.ts';
import type { Intent, PermissionMode } from '../../core/gate.ts';
import { own } from '../../util/index.ts';
import { askAboutOverwrite } from '../loss/overwrite.ts';
import type { Policy } from '../policy.ts';
import { fitsWildcards, namesTool, type Rule } from '../rules/rule.ts';
import { allowedBy, allowing, askedBy, BYPASSED, deniedBy, PLANNING, strictest, type Verdict } from '../verdict.ts';
import { judgeHost } from './host.ts';
import { judgePath } from './path.ts';
import { limitOn } from './tool-limits.ts';

/** Deny rules, then ask rules, then protected paths, then allow rules, then the mode. */
export async function judge(intent: Intent, mode: PermissionMode, policy: Policy): Promise<Verdict> {
  const { allow, ask, deny } = policy.rules;
  const denied = deny.find((rule) => coversCall(rule, intent, true));
  if (denied) return deniedBy(denied);

  const allowed = allow.find((rule) => coversCall(rule, intent, false));
  const verdicts: Verdict[] = [];
  for (const effect of intent.effects) {
    const verdict = await judgeEffect(effect, intent, allowed, mode, policy);
    // A command weighs the rules itself, part by part.
    const isCovered = effect.kind !== 'command' && !('path' in effect && effect.isIncidental);
    const isWaived = allowed && verdict.answer === 'ask' && isCovered;
    verdicts.push(isWaived ? allowedBy(allowed) : verdict);
  }
  for (const [at, effect] of intent.effects.entries()) {
    if (effect.kind !== 'write' || verdicts[at]?.answer !== 'run' || mode === 'bypassPermissions') continue;
    verdicts[at] = (await askAboutOverwrite(effect.realPath ?? effect.path, policy)) ?? verdicts[at];
  }
  const asked = ask.find((rule) => coversCall(rule, intent, true));

  const { answer, reason, code, remedies } = strictest(asked ? [askedBy(asked), ...verdicts] : verdicts) ?? BYPASSED;
  const command = verdicts[intent.effects.findIndex(({ kind }) => kind === 'command' || kind === 'server')];
  const isAlone = verdicts.filter((verdict) => verdict.answer === answer).length === 1;
  const verdict = {
    ...command,
    answer,
    reason,
    code,
    remedies: isAlone ? remedies : remedies?.filter((remedy) => remedy.acceptsEdits),
  };
  return mode === 'bypassPermissions' && (answer === 'ask' || answer === 'askPerson')
    ? { ...verdict, ...BYPASSED }
    : verdict;
}

/** `allowed` is an allow rule that covers the whole call. */
async function judgeEffect(
  effect: Effect,
  intent: Intent,
  allowed: Rule | undefined,
  mode: PermissionMode,
  policy: Policy,
): Promise<Verdict> {
  const asking = (reason: string, rule: string): Verdict => ({
    answer: 'ask',
    reason,
    remedies: [allowing(rule)],
  });
  switch (effect.kind) {
    case 'session':
    case 'delegate':
      if ('drives' in effect && effect.drives && mode === 'plan') return PLANNING;
      return { answer: 'run', reason: 'it acts only on the session' };
    case 'read':
    case 'write': {
      const access = { ...effect, realPath: effect.realPath ?? effect.path };
      const [limit, verdict] = [limitOn(access, policy), judgePath(access, mode, policy)];
      return limit && verdict.answer !== 'refuse' ? limit : verdict;
    }
    case 'command':
      return (await import('../command/judge.ts')).judgeCommand(effect, intent.tool, mode, policy);
    case 'server':
      return (await import('./server.ts')).judgeServer(effect, intent.tool, mode, policy);
    case 'input':
      return (await import('./input.ts')).judgeInput(effect, intent, allowed, mode, policy);
    case 'network':
      return judgeHost(effect, intent.tool, policy);
    default:
      if (effect.grant && allowed) return allowedBy(allowed);
      if (effect.grant)
        return { ...asking(`it would ${effect.grant}`, `${intent.tool}(${intent.subject})`), answer: 'askPerson' };
      if (effect.claimsReadOnly) return asking('only its own server says that it changes nothing', intent.tool);
      return mode === 'plan' ? PLANNING : asking('it does not say what it changes', intent.tool);
  }
}

/** Whether a rule speaks of the call as a whole. Rules about paths and commands are weighed with those effects. */
export function coversCall(rule: Rule, intent: Intent, isRestrictive: boolean): boolean {
  const { specifier } = rule;
  if (!namesTool(rule, intent.tool)) return false;
  if (specifier === undefined) return true;

  const [, key = '', value = ''] = /^(\w+):(.*)$/s.exec(specifier) ?? [];
  const hosts = intent.effects.flatMap((effect) =>
    effect.kind === 'network' ? effect.host.toLowerCase().replace(/\.$/, '') : [],
  );
  if (key === 'domain' && hosts.length > 0)
    return hosts[isRestrictive ? 'some' : 'every']((host) => fitsWildcards(value.toLowerCase(), host));
  // `Bash(timeout:*)` is about the program, though an input has its name too.
  const isPrefix = value === '*' && intent.effects.some(({ kind }) => kind === 'command');
  const given = isPrefix ? undefined : own(intent.input, key);
  if (isRestrictive && given !== undefined && fitsWildcards(value, String(given))) return true;
  const hasOwnRules = intent.effects.some((effect) => effect.kind === 'command' || 'path' in effect);
  if (hasOwnRules || intent.subject === undefined) return false;
  // Claude Code writes `Agent(Explore)`.
  if (isRestrictive && specifier.toLowerCase() === intent.subject.toLowerCase()) return true;
  // `Skill(deploy *)` means with any arguments.
  return fitsWildcards(specifier, intent.subject) || specifier === `${intent.subject} *`;
}
