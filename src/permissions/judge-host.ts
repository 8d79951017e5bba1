import type { NetworkEffect } from '../core/action.ts';
import { fitsWildcards, namesTool, type Rule } from './rules.ts';
import type { Policy, Verdict } from './verdict.ts';

export function judgeHost({ host, isPrivate }: NetworkEffect, tool: string, { rules }: Policy): Verdict {
  const covers = (rule: Rule): boolean => {
    const [, pattern] = /^domain:(.+)$/s.exec(rule.specifier ?? '') ?? [];
    if (!pattern || !namesTool(rule, tool)) return false;
    // Whoever writes `domain:*` means the web, and not their own network.
    return !(isPrivate && pattern.startsWith('*')) && fitsWildcards(pattern.toLowerCase(), host.toLowerCase());
  };
  const allowed = rules.allow.find(covers);
  if (allowed) return { answer: 'run', reason: `the rule ${allowed.text} allows it` };
  const rule = `${tool}(domain:${host})`;
  return {
    answer: isPrivate ? 'askPerson' : 'ask',
    reason: isPrivate ? `it contacts ${host}, a private address` : `it contacts ${host}`,
    remedies: [{ label: rule, allow: [rule] }],
  };
}
