// What holds for a sandbox on any machine.
import { posix } from 'node:path';
import type { SpawnOptions } from '../../core/host.ts';
import { withheldFromSandbox } from '../../core/secrets.ts';
import type { Environment } from '../supervisor.ts';

/** What a confined process has in place of `env`'s values. */
export function confinedEnvironment(env: Environment, cache: string | undefined): Environment {
  return {
    ...Object.fromEntries(withheldFromSandbox(env).map((name) => [name, undefined])),
    ...(cache && {
      XDG_CACHE_HOME: cache,
      npm_config_cache: posix.join(cache, 'npm'),
      GOCACHE: posix.join(cache, 'go-build'),
    }),
  };
}

/** Whether what it creates is the user's. A job has no time limit, and would excuse confined ones for as long as it ran. */
export const isUsersCommand = ({ argv, timeoutMs }: SpawnOptions): boolean =>
  argv.at(-2) === '-c' && timeoutMs !== undefined;
