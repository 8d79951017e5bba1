import type { PermissionMode } from '../../core/gate.ts';
import { displayPath, hostPath, isWithin } from '../../util/index.ts';
import type { Policy } from '../policy.ts';
import { OUTSIDE_READS, type Rule } from '../rules/rule.ts';
import { allowedBy, allowing, askedBy, deniedBy, PLANNING, type Remedy, type Verdict } from '../verdict.ts';
import { isProtected } from './protected.ts';

export interface Access {
  kind: 'read' | 'write';
  path: string;
  realPath: string;
  /** The access does not reach below the path, so it is harmless if the state folder lies there. */
  isShallow?: boolean;
}

export const editsFreely = (mode: PermissionMode): boolean => mode === 'acceptEdits' || mode === 'auto';

/** Deny rules, ask rules and protected paths: what holds in every mode, and whatever else allows it. */
export function objectionTo(access: Access, policy: Policy): Verdict | undefined {
  const { rules, places, scratch } = policy;
  const { kind, path, realPath } = access;
  const covers = (tools: string[]) => (rule: Rule) =>
    !rule.flaw &&
    tools.includes(rule.tool) &&
    (!rule.paths || rule.paths.matches(path) || rule.paths.matches(realPath));
  const fencesIn = ({ tool }: Rule): boolean =>
    tool === OUTSIDE_READS && ![...policy.folders, ...policy.readable, scratch].some((top) => isWithin(top, realPath));
  const denied = rules.deny.find(kind === 'write' ? covers(['edit']) : fencesIn) ?? rules.deny.find(covers(['read']));
  if (denied) return deniedBy(denied);
  const asked = rules.ask.find(covers(kind === 'read' ? ['read'] : ['edit']));
  if (asked) return askedBy(asked);
  const isGuarded =
    kind === 'write' && !isWithin(scratch, realPath) && (isProtected(path, places) || isProtected(realPath, places));
  return isGuarded ? { answer: 'mustAsk', reason: 'it writes to a protected path' } : undefined;
}

export function judgePath(access: Access, mode: PermissionMode, policy: Policy): Verdict {
  const { kind, path, realPath, isShallow } = access;
  const { places, folders, scratch, rules } = policy;
  const objection = objectionTo(access, policy);
  const isScratch = isWithin(scratch, realPath);
  if (kind === 'write' && mode === 'plan' && !isScratch && objection?.answer !== 'refuse') return PLANNING;
  if (objection) return objection;
  if (isScratch) return { answer: 'run', reason: 'it is in the scratch folder' };

  // The state folder holds keys and other projects' sessions, even when the project is the home folder.
  const touchesState = isWithin(places.state, realPath) || (!isShallow && isWithin(realPath, places.state));
  const isInside = folders.some((folder) => isWithin(folder, realPath)) && !touchesState;
  if (isInside && kind === 'read') return { answer: 'run', reason: 'it reads in the project' };
  if (kind === 'read' && policy.readable.some((folder) => isWithin(folder, realPath)))
    return { answer: 'run', reason: 'it reads the files of a loaded skill' };
  if (isInside && editsFreely(mode)) return { answer: 'run', reason: 'edits in the project are accepted' };

  const tool = kind === 'read' ? 'read' : 'edit';
  const allowed = rules.allow.find(
    (rule) => rule.tool === tool && (!rule.paths || (rule.paths.matches(path) && rule.paths.matches(realPath))),
  );
  if (allowed) return allowedBy(allowed);
  const reason = isInside ? 'it changes a file' : `it ${kind}s outside the project`;
  return { answer: 'ask', reason, remedies: remediesFor(access, isInside, policy) };
}

function remediesFor({ kind, path, realPath }: Access, isInside: boolean, { places }: Policy): Remedy[] {
  const ruleFor = (target: string, suffix: string): string => {
    const spelt = isWithin(places.root, target) ? `/${displayPath(target, places.root)}` : `/${target}`;
    return `${kind === 'read' ? 'Read' : 'Edit'}(${spelt.replace(/[*?[\]\\]/g, '\\$&').replace(/\/\.?$/, '')}${suffix})`;
  };
  const folder = hostPath.dirname(realPath);
  const rules = [
    ruleFor(realPath, ''),
    ...([places.root, places.home, '/'].includes(folder) ? [] : [ruleFor(folder, '/**')]),
  ];
  // A rule must fit both ends of a link, which no narrow one does.
  const narrow = path === realPath && realPath !== '/' ? rules.map(allowing) : [];
  return [...narrow, ...(isInside ? [{ label: 'all edits in this session', acceptsEdits: true }] : [])];
}
