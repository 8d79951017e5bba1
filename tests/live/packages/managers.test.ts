// Each package manager on PATH, for a user behind a proxy who has a mirror. It builds offline with what the user has
// downloaded, then fetches a new dependency with one approval, and the project still works outside.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { inside, outside, registry } from '../../host/sandbox/registry.ts';
import { needSandbox, scratchProject } from '../../host/sandbox/support.ts';
import { need } from '../../support/programs.ts';

beforeEach(needSandbox);

const HOST = 'mirror.example';
/** Debian's libmaven-compiler-plugin-java, libmaven-resources-plugin-java and libcommons-text-java fill it. */
const JARS = '/usr/share/maven-repo';

async function tryOut({ mirror, files, env: more, before, offline, change = {}, online, after }) {
  const p = await scratchProject({ files });
  const env = { http_proxy: mirror.address, HTTP_PROXY: mirror.address, HTTPS_PROXY: mirror.address, ...more?.(p) };
  await outside(p, before, env);
  const first = await inside(p, offline, env);
  expect(first.questions).toEqual([]);
  for (const [name, content] of Object.entries(change)) p.write(name, content);
  const second = await inside(p, online, env);
  expect(second.questions).toEqual([expect.stringContaining(HOST)]);
  return { p, results: [...first.results, ...second.results], afterwards: await outside(p, after, env) };
}

async function npmMirror() {
  const mirror = await registry({ host: HOST });
  for (const name of ['old', 'fresh', 'later']) mirror.npm(name);
  return mirror;
}
const BOTH = `node -p "require('old') + require('fresh')"`;

test.for([false, true])('npm, with a lock file that omits addresses: %s', async (omits) => {
  const mirror = await npmMirror();
  const { afterwards } = await tryOut({
    mirror,
    files: {
      '~/.npmrc': `registry=${mirror.url}\nproxy=${mirror.address}\nomit-lockfile-registry-resolved=${omits}`,
      'package.json': { name: 'app' },
    },
    before: 'npm install old && npm ci && rm -r node_modules',
    offline: ['npm ci --offline'],
    online: ['npm install fresh', BOTH],
    after: `npm install later && ${BOTH}`,
  });
  expect(afterwards).toMatch(/oldfresh$/);
});

test('pnpm', async (context) => {
  need('pnpm', context);
  const mirror = await npmMirror();
  const { p, afterwards } = await tryOut({
    mirror,
    files: { '~/.npmrc': `registry=${mirror.url}\nproxy=${mirror.address}`, 'package.json': { name: 'app' } },
    before: 'pnpm add old && rm -r node_modules',
    offline: ['pnpm install --offline'],
    online: ['pnpm add fresh', BOTH],
    after: `pnpm add later && ${BOTH}`,
  });
  expect(afterwards).toMatch(/oldfresh$/);
  expect(p.exists('.pnpm-store')).toBe(false);
});

test('Yarn', async (context) => {
  const isClassic = execFileSync(need('yarn', context), ['-v'], { cwd: '/', encoding: 'utf8' }).startsWith('1.');
  const mirror = await npmMirror();
  const { afterwards } = await tryOut({
    mirror,
    files: {
      '~/.yarnrc': `registry "${mirror.url}"\nproxy "${mirror.address}"\ndisable-self-update-check true`,
      '~/.yarnrc.yml': `npmRegistryServer: ${mirror.url}\nhttpProxy: ${mirror.address}\nunsafeHttpWhitelist: [${HOST}]\nenableTelemetry: false`,
      'package.json': { name: 'app' },
    },
    // For root, Yarn 1 would otherwise keep its cache outside the home folder.
    env: (p) => ({ XDG_CACHE_HOME: p.path('~/.cache') }),
    before: 'yarn add old && rm -rf node_modules .pnp.cjs .yarn',
    offline: [isClassic ? 'yarn install --offline' : 'yarn install'],
    online: ['yarn add fresh', `yarn ${BOTH}`],
    after: `yarn ${BOTH}`,
  });
  expect(afterwards).toContain('oldfresh');
});

test('uv', async (context) => {
  need('uv', context);
  const mirror = await registry({ host: HOST });
  for (const name of ['old', 'fresh', 'tool']) mirror.wheel(name);
  const { results, afterwards } = await tryOut({
    mirror,
    files: {
      '~/.config/uv/uv.toml': `[[index]]\nurl = "${mirror.urlWithLogin}/simple"\ndefault = true`,
      'pyproject.toml': '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.8"\n',
    },
    before: 'uv add old && rm -r .venv',
    offline: ['uv sync --offline', 'uv run --offline old'],
    online: ['uv add fresh', 'uvx tool'],
    after: 'rm -r ~/.harness-code/sandbox-cache && .venv/bin/old && uv run --offline fresh',
  });
  expect(results.join()).not.toContain('warning');
  expect(afterwards).toBe('old\nfresh');
});

test('Cargo', async (context) => {
  need('cargo', context);
  const tools = `${execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim()}/bin`;
  const mirror = await registry({ host: HOST });
  for (const name of ['known', 'fresh']) mirror.crate(name);
  const { results, afterwards } = await tryOut({
    mirror,
    files: {
      '~/.cargo/config.toml': `[source.crates-io]\nreplace-with = "ours"\n[registries.ours]\nindex = "sparse+${mirror.url}/"\n[http]\nproxy = "${mirror.address}"`,
      '~/.cargo/credentials.toml': '[registry]\ntoken = "stand-in"',
      'Cargo.toml': '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nknown = "1"\n',
      'src/main.rs': 'fn main() { println!("{}", known::NAME) }',
    },
    env: (p) => ({ PATH: `${tools}:${p.cleanEnv.PATH}` }),
    before: 'cargo build && rm Cargo.lock',
    offline: ['cargo run --offline'],
    change: { 'src/main.rs': 'fn main() { println!("{}{}", known::NAME, fresh::NAME) }' },
    online: [`echo 'fresh = "1"' >> Cargo.toml && cargo run`],
    after: 'cargo run',
  });
  expect(afterwards).toMatch(/knownfresh$/);
  // Going in and out of the sandbox builds nothing again.
  expect([...results, afterwards].join()).not.toMatch(/Compiling known|Compiling fresh[\s\S]*Compiling fresh|warning/);
});

const javaUsing = (...classes) => `class App { Class<?>[] used = { ${classes.map((name) => `${name}.class`)} }; }`;
const [LANG, TEXT] = ['org.apache.commons.lang3.StringUtils', 'org.apache.commons.text.WordUtils'];

async function javaMirror(program, context) {
  need(program, context);
  if (!existsSync(`${JARS}/org/apache/commons/commons-text`)) context.skip(`${JARS} lacks what this test serves.`);
  const mirror = await registry({ host: HOST, folder: JARS });
  return { mirror, port: new URL(mirror.address).port };
}

test('Maven', async (context) => {
  const { mirror, port } = await javaMirror('mvn', context);
  const plugin = (name, version) =>
    `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
  const dependency = (name) =>
    `<dependency><groupId>org.apache.commons</groupId><artifactId>${name}</artifactId><version>debian</version></dependency>`;
  const pom = (...names) => `<project><modelVersion>4.0.0</modelVersion>
<groupId>app</groupId><artifactId>app</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies>${names.map(dependency).join('')}</dependencies>
<build><plugins>${plugin('compiler', '3.10.1')}${plugin('resources', '3.3.0')}</plugins></build></project>`;
  const { p } = await tryOut({
    mirror,
    files: {
      '~/.m2/settings.xml': `<settings><servers><server><id>ours</id><username>me</username><password>stand-in</password></server></servers>
<proxies><proxy><protocol>http</protocol><host>127.0.0.1</host><port>${port}</port></proxy></proxies>
<mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf><url>${mirror.url}</url></mirror></mirrors></settings>`,
      'pom.xml': pom('commons-lang3'),
      'src/main/java/App.java': javaUsing(LANG),
    },
    // Java takes the home folder from the account, not from HOME.
    env: (p) => ({ MAVEN_OPTS: `-Duser.home=${p.home}` }),
    before: 'mvn -B -q compile && rm -r target',
    offline: ['mvn -B -o compile'],
    change: { 'pom.xml': pom('commons-lang3', 'commons-text'), 'src/main/java/App.java': javaUsing(LANG, TEXT) },
    online: ['mvn -B compile'],
    after: 'mvn -B -q compile',
  });
  expect(p.read('target/classes/App.class', 'latin1')).toContain('WordUtils');
});

test.for(['gradle', './gradlew'])('Gradle, as %s', async (gradle, context) => {
  const { mirror, port } = await javaMirror('gradle', context);
  const build = (...names) =>
    `plugins { id 'java' }\ndependencies { ${names.map((name) => `implementation 'org.apache.commons:${name}:debian'`).join('; ')} }`;
  const packRelease = `home=$(gradle -q home) && (cd "$home/.." && python3 -m zipfile -c "$TMPDIR/gradle.zip" "\${home##*/}")`;
  const wrap = `${packRelease} && gradle wrapper --gradle-distribution-url "file://$TMPDIR/gradle.zip"`;
  const { p } = await tryOut({
    mirror,
    files: {
      '~/.gradle/gradle.properties': `org.gradle.daemon=false\nnexusPassword=stand-in\nsystemProp.http.proxyHost=127.0.0.1\nsystemProp.http.proxyPort=${port}`,
      '~/.gradle/init.d/mirror.gradle': `allprojects { repositories { maven { url = '${mirror.url}'; allowInsecureProtocol = true } }
tasks.register('home') { def home = gradle.gradleHomeDir; doLast { println home } } }`,
      'settings.gradle': '',
      'build.gradle': build('commons-lang3'),
      'src/main/java/App.java': javaUsing(LANG),
    },
    env: (p) => ({ GRADLE_USER_HOME: p.path('~/.gradle') }),
    before: `${gradle === 'gradle' ? ':' : wrap} && ${gradle} compileJava && rm -rf build "$TMPDIR/gradle.zip"`,
    offline: [`${gradle} --offline compileJava`],
    change: { 'build.gradle': build('commons-lang3', 'commons-text'), 'src/main/java/App.java': javaUsing(LANG, TEXT) },
    online: [`${gradle} compileJava`],
    after: `${gradle} compileJava`,
  });
  expect(p.read('build/classes/java/main/App.class', 'latin1')).toContain('WordUtils');
});
