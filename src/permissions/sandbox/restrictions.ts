// Turns a verdict on a call that may run into what it runs under.
import type { Restrictions } from '../../core/action.ts';
import type { GateKeeper } from '../approval.ts';
import type { GitPart } from '../git/opening.ts';
import { gitSettings, openedToGit } from '../git/opening.ts';
import type { Policy } from '../policy.ts';
import type { Grant, Verdict } from '../verdict.ts';
import { confinementFor } from './confinement.ts';
import { GatedNetwork, type NetworkOptions } from './network.ts';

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
  const parts = gitParts.map(({ opening, ...part }) => ({ ...part, restrictions: restrict({ ...part, opening }) }));
  return { ...usual, parts };
}
