import { posix } from 'node:path';
import { hashOf } from '../core/hash.ts';
import type { Confinement } from '../core/host.ts';
import { isWithin } from '../core/paths.ts';
import { PROTECTED_NAMES } from './protected.ts';
import type { Policy, Verdict } from './verdict.ts';

/** In the home folder: where keys, tokens and other agents' sessions are usually kept. */
const CREDENTIALS =
  `.ssh .gnupg .aws .azure .kube .docker .netrc .npmrc .pypirc .pgpass .git-credentials .vault-token .password-store
  .config/gh .config/gcloud .config/git/credentials .config/op .cargo/credentials .cargo/credentials.toml .gem/credentials
  .m2/settings.xml .gradle/gradle.properties .terraform.d .local/share/keyrings .mozilla .config/google-chrome .config/chromium
  .claude .claude.json .codex .pi .local/share/opencode .bash_history .zsh_history Library/Keychains`.split(/\s+/);

export async function confinementFor(confine: NonNullable<Verdict['confine']>, policy: Policy): Promise<Confinement> {
  const { places, folders, scratch, rules, sandbox } = policy;
  const cache = posix.join(places.state, 'sandbox-cache', hashOf(places.root).slice(0, 12));
  const writable = confine === 'project' ? folders : [];
  const lockedByRules = [...rules.deny, ...rules.ask].flatMap(
    ({ tool, paths }) => (tool === 'edit' && paths?.fixed) || [],
  );
  const secrets = [places.state, ...CREDENTIALS.map((path) => posix.join(places.home, path))];
  return {
    writable: [...writable, scratch],
    readable: folders,
    protected: [
      ...writable.flatMap((folder) => PROTECTED_NAMES.map((name) => posix.join(folder, name))),
      ...lockedByRules.filter((path) => writable.some((folder) => isWithin(folder, path))),
    ],
    hidden: [...secrets, ...(await policy.deniedFiles()).paths],
    temp: posix.join(scratch, 'tmp'),
    cache: confine === 'project' ? cache : undefined,
    allowedDomains: confine === 'project' ? sandbox.allowedDomains : [],
  };
}
