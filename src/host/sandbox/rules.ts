// What holds for a sandbox on any machine.
import { posix } from 'node:path';
import { withheldFromSandbox } from '../../core/secrets.ts';
import type { Environment } from '../supervisor.ts';
import { cleanJavaOptions, withoutLogins } from './toolchains/clean.ts';

const REGISTRY =
  /^(?:(?:PIP|UV)_(?:\w*INDEX(?:_URL)?|FIND_LINKS)|GOPROXY|GOSUMDB|CARGO_REGISTRIES_\w+_INDEX|MVNW_REPOURL|(?:P?NPM_CONFIG|YARN|COREPACK)_.*(?:REGISTRY|REGISTRY_SERVER|DISTURL))$/i;
const OWN_PROXY = /^(?:P?NPM_CONFIG|YARN|PIP|CARGO)_(?:HTTPS?_|NO_?)?PROXY$/i;
const JAVA_OPTIONS = /^(?:(?:MAVEN|GRADLE|JAVA|SBT)_OPTS|MAVEN_ARGS|(?:JAVA_TOOL|_JAVA|JDK_JAVA)_OPTIONS)$/;

/**
 * What a confined process gets of a package manager's variable, or `undefined` for any other variable. A registry's
 * address stays without its login: if it vanished, the install would go to the public one.
 */
export function cleanedVariable(name: string, value: string | undefined): string | undefined {
  if (value && REGISTRY.test(name)) return withoutLogins(value);
  return value && JAVA_OPTIONS.test(name) ? cleanJavaOptions(value) : undefined;
}

/** A check for updates or a report of usage would put a question to the user, even in `npm test`. */
const QUIET = {
  npm_config_update_notifier: 'false',
  pnpm_config_update_notifier: 'false',
  YARN_ENABLE_TELEMETRY: '0',
  SCARF_ANALYTICS: 'false',
  NG_CLI_ANALYTICS: 'false',
  ...Object.fromEntries(
    `DO_NOT_TRACK NO_UPDATE_NOTIFIER CHECKPOINT_DISABLE PIP_DISABLE_PIP_VERSION_CHECK NEXT_TELEMETRY_DISABLED
    NUXT_TELEMETRY_DISABLED ASTRO_TELEMETRY_DISABLED GATSBY_TELEMETRY_DISABLED TURBO_TELEMETRY_DISABLED
    TURBO_NO_UPDATE_NOTIFIER STORYBOOK_DISABLE_TELEMETRY DOTNET_CLI_TELEMETRY_OPTOUT`
      .split(/\s+/)
      .map((name) => [name, '1']),
  ),
};

/** The home folder is read-only, and these complain of that at every start. */
const NO_HISTORY = { NODE_REPL_HISTORY: '', PSQL_HISTORY: '/dev/null' };

/** What a confined process has in place of `env`'s values. */
export function confinedEnvironment(
  env: Environment,
  cache: string | undefined,
  placeholders: readonly string[],
  goFlags = (): string | undefined => env.GOFLAGS,
): Environment {
  return {
    ...Object.fromEntries(
      Object.entries(QUIET).filter(([name]) => (env[name] ?? env[name.toUpperCase()]) === undefined),
    ),
    ...NO_HISTORY,
    // Go takes any `.git` folder for a repository, and refuses to build when git disagrees.
    ...(placeholders.some((path) => path.endsWith('/.git')) && {
      GOFLAGS: `-buildvcs=false ${goFlags() ?? ''}`.trim(),
    }),
    ...Object.fromEntries(withheldFromSandbox(env).map((name) => [name, undefined])),
    ...Object.fromEntries(
      Object.entries(env)
        .map(([name, value]) => [name, cleanedVariable(name, value)] as const)
        .filter(([name, cleaned]) => cleaned !== undefined || OWN_PROXY.test(name)),
    ),
    ...(placeholders.includes(`${env.HOME}/.gitconfig`) && { GIT_CONFIG_GLOBAL: '/dev/null' }),
    ...(cache && {
      XDG_CACHE_HOME: cache,
      NPM_CONFIG_CACHE: undefined,
      npm_config_cache: posix.join(cache, 'npm'),
      GOCACHE: posix.join(cache, 'go-build'),
    }),
  };
}
