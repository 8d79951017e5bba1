import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Registry } from '../../../core/confinement.ts';
import { cleanJavaOptions, isSwitchOrAddress, isUnsafe, NOTICE, withoutLogins } from './clean.ts';
import type { Invocation } from './invocation.ts';
import { JAVA_PROXY } from './java-proxy.ts';
import { linksAt, walk } from './seeds.ts';
import type { Cache, Seed, Toolchain } from './toolchain.ts';
import { captured, entriesOf, textOf, type User } from './user.ts';

const SETTINGS = '.m2/settings.xml';
const SAFE_SECTION = /<(interactiveMode|offline|pluginGroups|mirrors|profiles|activeProfiles)\s*>[\s\S]*?<\/\1\s*>/g;

const withoutComments = (xml: string): string => xml.replace(/<!--[\s\S]*?-->/g, '');
const settingsOf = (user: User): string => withoutComments(textOf(user.path(SETTINGS)));

/** Servers and proxies go whole. A profile's properties are the user's to name, and are often passwords. */
function cleanSettings(text: string): string {
  const isSafe = (key: string, value: string): boolean =>
    !isUnsafe(key, value) &&
    (isSwitchOrAddress(value) || /^(?:maven\.compiler|project\.\w+)\.|[.-](?:version|home)$/.test(key));
  const sections = (withoutComments(text).match(SAFE_SECTION) ?? []).map((section) =>
    section.replace(/(?<=<properties\s*>)[\s\S]*?(?=<\/properties\s*>)/g, (properties) =>
      [...properties.matchAll(/<([\w.-]+)>([^<]*)<\/\1>/g)]
        .flatMap(([element, key = '', value = '']) => (isSafe(key, value.trim()) ? element : []))
        .join(''),
    ),
  );
  return `<!-- ${NOTICE} -->\n<settings>\n${withoutLogins(sections.join('\n'))}\n</settings>\n`;
}

/** Gradle's builds use both, and which host comes first differs. */
export const CENTRAL: Registry = {
  name: "Maven Central and Gradle's plugins",
  hosts: ['repo.maven.apache.org', 'repo1.maven.org', 'plugins.gradle.org', 'plugins-artifacts.gradle.org'],
};

const COMMANDS = /mvnw?|mvnd/;

export const maven: Toolchain = {
  commands: COMMANDS,
  registry: CENTRAL,

  configFiles: (user) => [
    { path: user.path(SETTINGS), clean: cleanSettings },
    { path: user.path('.m2/settings-security.xml'), clean: () => `<!-- ${NOTICE} -->\n<settingsSecurity/>\n` },
  ],

  mirrors(user) {
    const mirrors = captured(settingsOf(user), /<mirror>([\s\S]*?)<\/mirror>/g);
    const ofCentral = mirrors.filter((mirror) => /<mirrorOf>[^<]*(?:\*|(?<!!)central)/.test(mirror));
    return {
      instead: captured(ofCentral.join(), /<url>([^<]*)<\/url>/g),
      besides: [...captured(settingsOf(user), /<url>([^<]*)<\/url>/g), user.env.MVNW_REPOURL],
    };
  },

  prepare(command) {
    const { user, cache, hasProxy } = command;
    const isUsed = command.runs(COMMANDS) || command.find('pom.xml').length > 0;
    if (!isUsed) return {};
    const options = cleanJavaOptions(user.env.MAVEN_OPTS ?? '');
    const [configured] = [
      ...captured(options, /-Dmaven\.repo\.local=(\S+)/g),
      ...captured(settingsOf(user), /<localRepository>\s*([^<]+?)\s*</g),
    ];
    const repository = user.path(configured ?? '.m2/repository');
    const wrappers = join(user.path(user.env.MAVEN_USER_HOME || '.m2'), 'wrapper/dists');
    const own = join(cache, 'maven/repository');
    const places = command.canWrite(repository)
      ? [`-Dmaven.repo.local=${repository}`]
      : [`-Dmaven.repo.local=${own}`, `-Dmaven.repo.local.tail=${repository}`];
    const proxy = [...JAVA_PROXY, 'aether.connector.http.useSystemProperties=true'].map((property) => `-D${property}`);
    // Some releases of the wrapper can't be sent to another folder.
    const caches: Cache[] =
      command.find('mvnw').length > 0
        ? [{ user: wrappers, mount: 'maven-releases', seeds: () => linksAt(wrappers, 2) }]
        : [];
    if (!command.canWrite(repository) && lacksTail(command))
      caches.push({ user: repository, own, seeds: () => seedsOf(repository) });
    return {
      env: {
        MAVEN_OPTS: [options, ...places, ...(hasProxy ? proxy : [])].join(' ').trim(),
      },
      caches,
    };
  },
};

/** Since 3.9, Maven can read a second repository where it is. */
function lacksTail(command: Invocation): boolean {
  const wrapped = command
    .find('mvnw')
    .map((path) => textOf(join(dirname(path), '.mvn/wrapper/maven-wrapper.properties')));
  if (wrapped.some((properties) => /apache-maven-3\.[0-8]\./.test(properties))) return true;
  const program = command.program('mvn');
  if (!program || command.runs(/mvnw/)) return false;
  const libraries = entriesOf(join(realpathSync(program), '../../lib'));
  return !libraries.some(({ name }) =>
    /^maven-resolver-named-locks-1\.9|^maven-core-(?:3\.(?:9|\d\d)|[4-9])/.test(name),
  );
}

/** A release never changes. What `mvn install` or an update may write over is copied. */
function seedsOf(repository: string): Seed[] {
  const installed = new Map<string, boolean>();
  const isInstalled = (artifact: string): boolean => {
    if (!installed.has(artifact))
      installed.set(artifact, existsSync(join(repository, artifact, 'maven-metadata-local.xml')));
    return !!installed.get(artifact);
  };
  return walk(repository, (path, isFolder) => {
    if (/(?:^|\/)[._][^/]*$|\.(?:sha1|md5|lastUpdated)$|-(?:sources|javadoc)\.jar$/.test(path)) return 'skip';
    if (isFolder) return undefined;
    const mayChange = /-SNAPSHOT\//.test(path) || /^(?:maven-metadata|resolver-status)/.test(basename(path));
    return mayChange || isInstalled(dirname(dirname(path))) ? 'copy' : 'link';
  });
}
