import type { NetworkEffect } from '../../core/action.ts';
import type { Policy } from '../policy.ts';
import { fitsWildcards, namesTool, type Rule } from '../rules/rule.ts';
import type { Verdict } from '../verdict.ts';
import { allowedBy, allowing } from '../verdict.ts';

export function judgeHost({ host, isPrivate }: NetworkEffect, tool: string, { rules }: Policy): Verdict {
  const covers = (rule: Rule): boolean => {
    const [, pattern] = /^domain:(.+)$/s.exec(rule.specifier ?? '') ?? [];
    if (!pattern || !namesTool(rule, tool)) return false;
    // Whoever writes `domain:*` means the web, and not their own network.
    return !(isPrivate && pattern.startsWith('*')) && fitsWildcards(pattern.toLowerCase(), host.toLowerCase());
  };
  const allowed = rules.allow.find(covers);
  if (allowed) return allowedBy(allowed);
  const rule = `${tool}(domain:${host})`;
  return {
    answer: isPrivate ? 'askPerson' : 'ask',
    reason: isPrivate ? `it contacts ${host}, a private address` : `it contacts ${host}`,
    remedies: [allowing(rule)],
  };
}
