// What holds for a sandbox on any machine.
import { posix } from 'node:path';
import { withheldFromSandbox } from '../../core/secrets.ts';
import type { Environment } from '../supervisor.ts';

/** What a confined process has in place of `env`'s values. */
export function confinedEnvironment(
  env: Environment,
  cache: string | undefined,
  placeholders: readonly string[],
): Environment {
  return {
    // Go takes any `.git` folder for a repository, and refuses to build when git disagrees.
    ...(placeholders.some((path) => path.endsWith('/.git')) && {
      GOFLAGS: `-buildvcs=false ${env.GOFLAGS ?? ''}`.trim(),
    }),
    ...Object.fromEntries(withheldFromSandbox(env).map((name) => [name, undefined])),
    ...(placeholders.includes(`${env.HOME}/.gitconfig`) && { GIT_CONFIG_GLOBAL: '/dev/null' }),
    ...(cache && {
      XDG_CACHE_HOME: cache,
      npm_config_cache: posix.join(cache, 'npm'),
      GOCACHE: posix.join(cache, 'go-build'),
    }),
  };
}
