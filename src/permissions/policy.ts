import type { Places } from '../config/places.ts';
import type { Intent, PermissionMode } from '../core/gate.ts';
import { isWithin } from '../core/paths.ts';
import type { Effect, PathEffect } from '../core/tool.ts';
import { isProtected } from './protected.ts';
import { coversTool, type Rule, type Rules } from './rules.ts';

export interface Policy {
  places: Places;
  /** The project and the added folders, with links resolved. */
  folders: readonly string[];
  scratch: string;
  rules: Rules;
}

/** From the most lenient to the strictest. No rule or mode can waive `mustAsk`. */
const ANSWERS = ['run', 'ask', 'mustAsk', 'refuse'] as const;

export interface Verdict {
  answer: (typeof ANSWERS)[number];
  /** Completes "because …". */
  reason: string;
}

/** Deny rules, then ask rules, then protected paths, then allow rules, then the mode. */
export function judge(intent: Intent, mode: PermissionMode, policy: Policy): Verdict {
  const { allow, ask, deny } = policy.rules;
  const covers = (rule: Rule): boolean => coversTool(rule, intent, 'some');
  const coversWhole = (rule: Rule): boolean => rule.specifier === undefined && covers(rule);

  const denied = deny.find(coversWhole);
  if (denied) return { answer: 'refuse', reason: `the rule ${denied.text} denies it` };

  const strictest = intent.effects
    .map((effect) => judgeEffect(effect, mode, policy))
    .reduce((a, b) => (ANSWERS.indexOf(b.answer) > ANSWERS.indexOf(a.answer) ? b : a));
  if (strictest.answer === 'refuse') return strictest;

  const asked = [...deny, ...ask].find(covers);
  if (asked) return { answer: 'mustAsk', reason: `the rule ${asked.text} may apply` };
  if (strictest.answer !== 'ask') return strictest;

  const allowed = allow.find((rule) => rule.specifier === undefined && coversTool(rule, intent, 'every'));
  if (allowed) return { answer: 'run', reason: `the rule ${allowed.text} allows it` };
  return mode === 'bypassPermissions' ? { answer: 'run', reason: 'permissions are bypassed' } : strictest;
}

const PLANNING: Verdict = { answer: 'refuse', reason: 'plan mode allows no changes' };

function judgeEffect(effect: Effect, mode: PermissionMode, policy: Policy): Verdict {
  switch (effect.kind) {
    case 'session':
    case 'delegate':
      return { answer: 'run', reason: 'it acts only on the session' };
    case 'read':
    case 'write':
      return judgePath(effect, mode, policy);
    case 'network':
      return { answer: 'ask', reason: `it contacts ${effect.host}` };
    case 'command':
      return mode === 'plan' ? PLANNING : { answer: 'ask', reason: 'it runs a command' };
    default:
      return mode === 'plan' ? PLANNING : { answer: 'ask', reason: 'it does not say what it changes' };
  }
}

function judgePath(
  { kind, path, realPath = path }: PathEffect,
  mode: PermissionMode,
  { places, folders, scratch }: Policy,
): Verdict {
  if (isWithin(scratch, realPath)) return { answer: 'run', reason: 'it is in the scratch folder' };
  // The state folder holds keys and other projects' sessions, even when the project is the home folder.
  const isInside =
    folders.some((folder) => isWithin(folder, realPath)) &&
    !isWithin(places.state, realPath) &&
    !isWithin(realPath, places.state);
  if (kind === 'read') {
    return isInside
      ? { answer: 'run', reason: 'it reads in the project' }
      : { answer: 'ask', reason: 'it reads outside the project' };
  }
  if (mode === 'plan') return PLANNING;
  if (isProtected(path, places) || isProtected(realPath, places))
    return { answer: 'mustAsk', reason: 'it writes to a protected path' };
  if (!isInside) return { answer: 'ask', reason: 'it writes outside the project' };
  return mode === 'acceptEdits' || mode === 'auto'
    ? { answer: 'run', reason: 'edits in the project are accepted' }
    : { answer: 'ask', reason: 'it changes a file' };
}
