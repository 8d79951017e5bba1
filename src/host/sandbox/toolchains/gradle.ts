import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { cleanJavaOptions, cleanLines, isSwitchOrAddress, isUnsafe } from './clean.ts';
import { JAVA_PROXY } from './java-proxy.ts';
import { CENTRAL } from './maven.ts';
import { walk } from './seeds.ts';
import type { Seed, Toolchain } from './toolchain.ts';
import { captured, entriesOf, textOf, type User } from './user.ts';

const homeOf = (user: User): string => user.path(user.env.GRADLE_USER_HOME || '.gradle');

const SAFE_KEY =
  /^(?:org\.gradle\.(?!project\.)|kotlin\.|android\.(?!injected))|^systemProp\.(?:file\.encoding|javax\.net\.ssl\.trustStore(?:Type)?)$/;
/** A backslash continues a line. */
const PROPERTY = /^(?:.*\\\r?\n)*.*\S/gm;

function cleanProperties(text: string): string {
  const plain = text
    .replace(/\\(?=:\/\/)/g, '')
    .replace(PROPERTY, (line) => (/^\s*[\w.]*jvmargs/.test(line) ? cleanJavaOptions(line) : line));
  return cleanLines(
    plain,
    PROPERTY,
    (key, value) => !isUnsafe(key, value) && (SAFE_KEY.test(key) || isSwitchOrAddress(value)),
  );
}

const COMMANDS = /gradlew?/;

export const gradle: Toolchain = {
  commands: COMMANDS,
  registry: CENTRAL,

  configFiles: (user) =>
    [homeOf(user), user.path('.gradle')].map((home) => ({
      path: join(home, 'gradle.properties'),
      clean: cleanProperties,
    })),

  mirrors(user) {
    const home = homeOf(user);
    const scripts = [
      'init.gradle',
      'init.gradle.kts',
      ...entriesOf(join(home, 'init.d')).map(({ name }) => join('init.d', name)),
    ];
    const text = scripts
      .map((name) => textOf(join(home, name)).replace(/^\s*\/\/.*|(?<!\S)\/\*[\s\S]*?\*\//gm, ''))
      .join('\n');
    return { instead: [], besides: captured(text, /\b(?:url|setUrl|maven)[\s=(]*(?:uri\()?["']([^"']+)/g) };
  },

  prepare(command) {
    const { user, cache, hasProxy } = command;
    const builds = ['settings.gradle', 'settings.gradle.kts', 'build.gradle', 'build.gradle.kts'];
    if (!command.runs(COMMANDS) && command.find(...builds).length === 0) return {};
    const home = homeOf(user);
    // A daemon would end with the command that started it, and until then serve others with that one's rights.
    const properties = ['org.gradle.daemon=false', ...(hasProxy ? JAVA_PROXY : [])].map((property) => `-D${property}`);
    const GRADLE_OPTS = [cleanJavaOptions(user.env.GRADLE_OPTS ?? ''), ...properties].join(' ').trim();
    if (command.canWrite(home)) return { env: { GRADLE_OPTS } };
    const own = join(cache, 'gradle');
    const shared = existsSync(join(home, 'caches/modules-2')) ? join(home, 'caches') : undefined;
    return {
      env: { GRADLE_OPTS, GRADLE_USER_HOME: own, GRADLE_RO_DEP_CACHE: user.env.GRADLE_RO_DEP_CACHE ?? shared },
      caches: [{ user: home, own, seeds: () => walk(home, seedOf) }],
    };
  },
};

/** The user's settings, and the releases of Gradle and Java that it has fetched. Each release has a lock beside it. */
function seedOf(path: string, isFolder: boolean): Seed[0] | 'skip' | undefined {
  if (/^(?:gradle\.properties|init\.gradle(?:\.kts)?|init\.d)$/.test(path)) return 'link';
  if (/^(?:wrapper\/dists\/[^/]+\/[^/]+|jdks)\/[^/]+$/.test(path))
    return isFolder || path.endsWith('.ok') ? 'link' : 'skip';
  return /^(?:wrapper|jdks)(?:\/|$)/.test(path) ? undefined : 'skip';
}
