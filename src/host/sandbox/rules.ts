// What holds for a sandbox on any machine.
import { posix } from 'node:path';
import { withheldFromSandbox } from '../../core/secrets.ts';
import type { Environment } from '../supervisor.ts';
import { cleanJavaOptions, withoutLogins } from './toolchains/clean.ts';

const REGISTRY =
  /^(?:(?:PIP|UV)_(?:\w*INDEX(?:_URL)?|FIND_LINKS)|GOPROXY|GOSUMDB|CARGO_REGISTRIES_\w+_INDEX|MVNW_REPOURL|(?:P?NPM_CONFIG|YARN|COREPACK)_.*(?:REGISTRY|REGISTRY_SERVER|DISTURL))$/i;
const OWN_PROXY = /^(?:P?NPM_CONFIG|YARN|PIP|CARGO)_(?:HTTPS?_|NO_?)?PROXY$/i;
const JAVA_OPTIONS = /^(?:(?:MAVEN|GRADLE|JAVA|SBT)_OPTS|MAVEN_ARGS|(?:JAVA_TOOL|_JAVA|JDK_JAVA)_OPTIONS)$/;

/** A registry's address stays without its login: if it vanished, the install would go to the public one. */
function toolVariable(name: string, value: string): [string, string | undefined][] {
  if (REGISTRY.test(name)) return [[name, withoutLogins(value)]];
  if (JAVA_OPTIONS.test(name)) return [[name, cleanJavaOptions(value) || undefined]];
  return OWN_PROXY.test(name) ? [[name, undefined]] : [];
}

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
    ...Object.fromEntries(Object.entries(env).flatMap(([name, value]) => (value ? toolVariable(name, value) : []))),
    ...(placeholders.includes(`${env.HOME}/.gitconfig`) && { GIT_CONFIG_GLOBAL: '/dev/null' }),
    ...(cache && {
      XDG_CACHE_HOME: cache,
      npm_config_cache: posix.join(cache, 'npm'),
      GOCACHE: posix.join(cache, 'go-build'),
    }),
  };
}
