// Turns a verdict on a call that may run into what it runs under.
import type { Restrictions } from '../core/action.ts';
import { confinementFor } from './confinement.ts';
import type { GateKeeper } from './gate.ts';
import { gitSettings, openedToGit } from './git/opening.ts';
import type { GitPart } from './git/plan.ts';
import { GatedNetwork, type NetworkOptions } from './network-access.ts';
import type { Grant, Policy, Verdict } from './verdict.ts';

export async function confine(
  verdict: Verdict,
  grant: Grant | undefined,
  free: Restrictions,
  networkOptions: NetworkOptions,
  policy: Policy,
  keeper: GateKeeper,
): Promise<Restrictions> {
  const { network, gitParts = [], readsRepository } = verdict;
  const confinement = await confinementFor(verdict, grant, policy);
  if (network)
    confinement.network = new GatedNetwork({ ...networkOptions, mayInstall: network === 'install' }, policy, keeper);
  // Git LFS stores a file to compare it, even for `git status`.
  const lfs = readsRepository ? gitSettings([`lfs.storage=${confinement.temp}/lfs`]) : undefined;
  const usual = { ...free, confinement, env: { ...free.env, ...lfs } };
  const restrict = ({ opening, outsideIn }: GitPart): Restrictions =>
    outsideIn ? free : opening ? openedToGit(usual, opening) : usual;
  if (gitParts.length < 2) return gitParts[0] ? restrict(gitParts[0]) : usual;
  return {
    ...usual,
    parts: gitParts.map((part) => ({
      command: part.command,
      after: part.after,
      outsideIn: part.outsideIn,
      restrictions: restrict(part),
    })),
  };
}
