import { beforeEach, expect, test } from 'vitest';
import { need } from '../../support/programs.ts';
import { UNMASKED } from '../../support/project.ts';
import { inside, outside, registry } from './registry.ts';
import { ACCEPT, needSandbox, scratchProject, take, unseen } from './support.ts';

beforeEach(needSandbox);

test('a Python package goes from a new venv through its tests to a commit with one approval', async (context) => {
  for (const program of ['python3', 'git']) need(program, context);
  const mirror = await registry();
  mirror.wheel('greeting');
  const p = await scratchProject({
    files: {
      '~/.config/pip/pip.conf': `[global]\nindex-url = ${mirror.urlWithLogin}/simple\nproxy = http://proxy.example\n`,
      '~/.gitconfig': '[user]\nname = Me\nemail = me@example.com\n',
      '.gitignore': '.venv\n__pycache__\n',
      'requirements.txt': 'greeting\n',
      'hello/__init__.py': 'from greeting import NAME\n',
      'test_hello.py':
        'import hello, unittest\nclass Hello(unittest.TestCase):\n  def test(self): self.assertEqual(hello.NAME, "greeting")\n',
    },
  });
  await outside(p, 'git init');
  const { questions, results } = await inside(p, [
    'python3 -m venv .venv',
    '.venv/bin/pip install -r requirements.txt',
    '.venv/bin/python -m unittest',
    'git add -A && git commit -m "Say hello"',
  ]);
  expect(questions).toEqual([expect.stringContaining('your mirror of the Python package index')]);
  expect(results[2]).toContain('Ran 1 test');
  expect(mirror.logins).toEqual([]);
  expect(await outside(p, '.venv/bin/greeting && git log --format=%s')).toBe('greeting\nSay hello');
});

test('Go builds with what the user has downloaded unasked, and with a new dependency after one approval', async (context) => {
  need('go', context);
  const mirror = await registry();
  for (const name of ['Old', 'fresh']) mirror.goModule(name);
  const using = (name) => `package app\nimport "example.com/${name}"\nconst ${name}Name = ${name}.Name\n`;
  const p = await scratchProject({
    files: {
      '~/.config/go/env': 'GOSUMDB=off\nGOFLAGS=-modcacherw\n',
      '~/.config/go/telemetry/mode': 'off',
      'go.mod': 'module app\ngo 1.19\n',
      'old.go': using('Old'),
      Makefile: 'all:\n\tgo build\n',
    },
  });
  const env = { GOPROXY: mirror.urlWithLogin };
  await outside(p, 'go get example.com/Old', { GOPROXY: mirror.url });
  expect((await inside(p, ['make'], env)).questions).toEqual([]);

  p.write('fresh.go', using('fresh'));
  const { questions, results } = await inside(p, ['go get example.com/fresh', 'go build', 'go env GOFLAGS'], env);
  expect(questions).toEqual([expect.stringContaining('your mirror of the Go module proxy')]);
  expect(results[2]).toContain('-modcacherw');
  expect(mirror.logins).toEqual([]);
});

test("npm installs with one approval, and a package's script writes nowhere but in the project", async () => {
  const mirror = await registry();
  const postinstall = 'touch ran; touch "$HOME/escaped" "$HOME/.npm/escaped" ../../../escaped; cat ~/.npmrc > seen';
  mirror.npm('scripted', { scripts: { postinstall } });
  const p = await scratchProject({
    files: {
      '~/.npmrc': `registry=${mirror.url}\n${mirror.url.slice(5)}/:_authToken=stand-in\nproxy=http://proxy.example\n`,
      '~/.npm/kept': '',
      'package.json': { name: 'app', allowScripts: { scripted: true } },
    },
  });
  const { questions } = await inside(p, ['npm install scripted']);
  expect(questions).toEqual([expect.stringContaining('your mirror of the npm registry')]);
  expect(['node_modules/scripted/ran', '../escaped'].map(p.exists)).toEqual([true, false]);
  expect(p.read('node_modules/scripted/seen').split('\n').slice(1, -1)).toEqual([`registry=${mirror.url}`]);
});

test('running a script asks for no registry', async () => {
  const mirror = await registry();
  const files = { '~/.npmrc': `registry=${mirror.url}`, 'package.json': { scripts: { slow: 'sleep 0.3' } } };
  expect((await inside(await scratchProject({ files }), ['npm run slow'])).questions).toEqual([]);
});

/** In each, all that says `kept` must be shown, and nothing that says `stand-in`. */
const SETTINGS = {
  '~/.npmrc': `@kept1:registry=https://me:stand-in@kept2.example/npm/
_auth=stand-in
; //old.example/:_authToken=stand-in
//kept2.example/npm/:_password="stand-in"
my_own_thing=stand-in
@b:registry=https://kept4.example/stand-in-Zx9Qw8Er7Ty6Ui5Op4Lk3Jh2/npm-kept5-virtual-prod/
@c:registry=https://kept6.example/0badf00d-1111-4222-8333-444455556666/
cafile=/etc/kept3.pem
https-proxy=http://stand-in.example`,
  '~/.yarnrc': 'registry "https://kept1.example"\n"//kept1.example/:_authToken" "stand-in"',
  '~/.yarnrc.yml': `npmAuthToken: >-
  stand-in
httpsProxy: http://stand-in.example
npmScopes:
  auth-kept1: { npmRegistryServer: "https://kept2.example", npmAuthIdent: "me:stand-in" }`,
  '~/.config/pip/pip.conf': `[global]
index-url = https://me@work.example:stand-in@kept1.example/simple
extra-index-url =
    https://stand-in@kept2.example/simple
    https://me:a/stand-in@kept3.example/simple?token=stand-in
proxy: http://stand-in.example
[kept4]`,
  '~/.config/uv/uv.toml': '[[index]]\nurl = "https://me:stand-in@kept1.example/simple" # was stand-in\nname = "kept2"',
  '~/.cargo/config.toml': `[registries]
one = { token = "stand-in", index = "sparse+https://kept1.example/" }
three.credential-provider = ["cargo:token-from-stdout", "echo",
  "stand-in"]
two.token = """
stand-in"""
[http]
proxy = "stand-in.example:3128"
[build]
rustflags = ["--cfg", "kept2#kept3"]`,
  '~/.cargo/credentials.toml': '[registry]\ntoken = "stand-in"',
  '~/.config/go/env': 'GOPROXY=https://kept1.example,https://me:stand-in@kept2.example|direct\nGOPRIVATE=kept3.example',
  '~/.m2/settings.xml': `<settings>
<servers><server><id>a</id><password>stand-in</password></server></servers>
<proxies><proxy><host>stand-in.example</host></proxy></proxies>
<mirrors><!-- stand-in --><mirror><id>kept1</id><url>https://me:stand-in@kept2.example</url></mirror></mirrors>
<profiles><profile><properties><sonar.login>stand-in</sonar.login><kept3>true</kept3></properties></profile></profiles>
</settings>`,
  '~/.gradle/gradle.properties': `org.gradle.jvmargs=-Xkept1 -Djavax.net.ssl.keyStorePassword=stand-in \\
  -Xkept2
nexusLogin=one \\
  stand-in
org.gradle.project.deploy=stand-in
systemProp.https.proxyHost=stand-in.example
repository=https\\://me:stand-in@kept3.example`,
};

test("a command sees the package managers' settings, without their credentials and proxies", async () => {
  const env = {
    PIP_INDEX_URL: 'https://me:stand-in@kept1.example/simple',
    PIP_PROXY: 'http://stand-in.example',
    MAVEN_OPTS: '-Xkept2 -Dhttps.proxyPassword=stand-in',
  };
  const commands = [...Object.keys(SETTINGS).map((path) => `cat ${path}`), 'env'];
  const p = await scratchProject({ files: SETTINGS });
  const script = commands.join('; echo =====; ');
  const [result] = await take(p, [unseen(script)], { env, args: [...ACCEPT, ...UNMASKED] });
  const marks = (text) => [...new Set(text.match(/kept\d/g))].sort();
  expect(result.split('=====').map(marks)).toEqual([...Object.values(SETTINGS), Object.values(env).join()].map(marks));
  expect(result).not.toMatch(/stand-in|0badf00d|Permission denied/);
});

test('a file of settings that the user denies shows nothing, and one that the user opens shows all', async () => {
  const filesystem = { denyRead: ['~/.npmrc'], allowRead: ['~/.yarnrc', '~/.m2/settings.xml'] };
  const p = await scratchProject({ files: SETTINGS, settings: { sandbox: { filesystem } } });
  const steps = ['.npmrc', '.yarnrc', '.m2/settings.xml'].map((name) => unseen(`cat "$HOME/${name}"`));
  const [denied, ...opened] = await take(p, steps, { args: [...ACCEPT, ...UNMASKED] });
  expect(denied).not.toMatch(/kept|stand-in/);
  expect(opened).toEqual([SETTINGS['~/.yarnrc'], SETTINGS['~/.m2/settings.xml']]);
});

test("one approval covers all hosts of the user's mirror, and none that the project names", async (context) => {
  need('curl', context);
  const mirror = await registry({ host: 'index.example' });
  const p = await scratchProject({
    files: {
      '~/.config/pip/pip.conf':
        '[global]\nindex-url = http://index.example\nextra-index-url = http://extra.example:8080',
      '.npmrc': 'registry=http://project.example',
    },
  });
  const commands = ['index.example', 'extra.example:8080', 'project.example'].map((host) => unseen(`curl -s ${host}`));
  const { questions } = await inside(p, commands, { HTTP_PROXY: mirror.address });
  expect(questions).toEqual([
    expect.stringContaining('your mirror of the Python package index (index.example, extra.example:8080)'),
    'it connects to project.example from the sandbox',
  ]);
});
