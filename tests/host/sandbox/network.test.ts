import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { runtimePrefix } from '../../../src/host/sandbox/runtime.ts';
import { need } from '../../support/programs.ts';
import { ROOT, until } from '../../support/project.ts';
import {
  ACCEPT,
  awaitJob,
  bash,
  job,
  needSandbox,
  processesWith,
  scratchFolder,
  scratchProject,
  server,
  standIn,
  take,
  takeAsking,
  unseen,
  waitFor,
} from './support.ts';

beforeEach((context) => {
  needSandbox(context);
  need('curl', context);
});

const listing = (...allowedDomains) => scratchProject({ settings: { sandbox: { allowedDomains } } });

test('a listed host is reached, plainly, by a tunnel and from a job', async () => {
  const { url } = await server('127.0.0.2');
  const results = await take(await listing('127.0.0.2'), [
    `curl -sS ${url}`,
    `curl -sSp ${url}`,
    job(`curl -sS ${url}`),
    awaitJob,
  ]);
  expect(results).toEqual(['served', 'served', expect.any(String), 'served\n[Exit code 0]']);
});

test('with nobody to ask a host is refused at once, however quiet the program, and the setting is named', async () => {
  const other = await server('127.0.0.3');
  const p = await listing('127.0.0.2');
  p.model.add(...['-s', '-sf', '-sp'].map((flags) => bash(`curl ${flags} ${other.url}`)), 'Over.');
  const { stderr } = await p.run(['-p', 'go', ...ACCEPT]);
  const setting = JSON.stringify({ sandbox: { allowedDomains: [new URL(other.url).host] } });
  for (const told of [...p.results(), stderr]) expect(told).toContain(setting);
  expect(other.connections).toBe(0);
});

test('neither a broken answer nor a name with a star gets past the proxy', async () => {
  const p = await scratchProject({
    files: {
      'odd.cjs': `const server = require('net').createServer((s) => s.end('HTTP/1.1 099 Odd\\r\\n\\r\\n')).listen(0, '127.0.0.1', () =>
        Promise.all([\`127.0.0.1:\${server.address().port}\`, '*'].map((host) => new Promise((done) =>
          require('http').get(process.env.HTTP_PROXY, { path: \`http://\${host}/\` }, (r) => done(r.statusCode))))).then((codes) => {
            console.log(codes.join());
            process.exit();
          }));`,
    },
  });
  expect(await take(p, ['node odd.cjs'])).toEqual(['403,403']);
});

test('a program that tries an address directly is told why it got nowhere', async () => {
  // This only asks for a route, and sends nothing.
  const [result] = await take(await scratchProject(), [unseen('bash -c ": >/dev/udp/192.0.2.1/9" 2>/dev/null')]);
  expect(result).toContain('It tried an IP address');
});

test("the machine's localhost is reached once it is listed", async () => {
  const { url } = await server('127.0.0.1');
  expect(await take(await listing('127.0.0.1'), [`curl -sS ${url}`])).toEqual(['served']);
});

test('with a list, status, cd and timeouts work, and the proxy ends with the session', async () => {
  const p = await listing('127.0.0.2:4321');
  const results = await take(p, ['mkdir sub; cd sub', 'touch a; exit 3', bash('touch b; sleep 100', { timeout: 200 })]);
  expect(results).toEqual([
    '[The shell is now in sub]',
    '[Exit code 3]',
    expect.stringMatching(/^\[Stopped after[^\n]*$/),
  ]);
  expect(p.exists('sub/a')).toBe(true);
  await until(() => processesWith(p.cleanEnv.TMPDIR).length + processesWith('"127.0.0.2:4321"').length === 0);
  expect(readdirSync(p.cleanEnv.TMPDIR).filter((name) => name.includes('sandbox'))).toEqual([]);
});

test('a list that is not valid runs nothing, and says why', async () => {
  const p = await listing('http://127.0.0.2/');
  expect((await take(p, ['touch a']))[0]).toMatch(/in sandbox.allowedDomains is not a host/);
  expect(p.exists('a')).toBe(false);
});

test('the settings written for macOS are ones that sandbox-runtime takes', () => {
  const confinement = {
    writable: ['/home/[me]', '/home/[me]/.state/scratch'],
    readable: ['/home/[me]'],
    protected: ['/home/[me]/.git', '/home/[me]/.state'],
    hidden: ['/home/[me]/.state', '/home/[me]/.netrc'],
    allowedDomains: [],
  };
  const path = runtimePrefix(confinement, scratchFolder('/tmp')).at(-2);
  const check = `import { SandboxRuntimeConfigSchema as s } from '@anthropic-ai/sandbox-runtime'; console.log(JSON.stringify(s.parse(${readFileSync(path, 'utf8')})))`;
  const { filesystem } = JSON.parse(
    execFileSync(process.execPath, ['--input-type=module', '-e', check], { cwd: ROOT }),
  );
  expect(filesystem.denyWrite).toContainEqual({ path: '/home/[me]/.git', literal: true });
  expect(filesystem.allowRead).toEqual([{ path: '/home/[me]/.state/scratch', literal: true }]);
});

test('a denied host is not reached, though the allowed ones have it', async () => {
  const host = await server('127.0.0.2');
  const p = await scratchProject({
    settings: { sandbox: { allowedDomains: ['127.0.0.2'], deniedDomains: ['127.0.0.2'] } },
  });
  const [result] = await take(p, [`curl -sS ${host.url}`]);
  expect([result.includes('served'), host.connections]).toEqual([false, 0]);
});

/** The user's own proxy, which answers for every host. */
async function upstream() {
  const asked = [];
  const proxy = createServer((request, response) => asked.push(request.url) && response.end('far'));
  proxy.on('connect', ({ url }, socket) => {
    asked.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.once('data', () => socket.end('HTTP/1.1 200 OK\r\nContent-Length: 3\r\nConnection: close\r\n\r\nfar'));
  });
  await new Promise((resolve) => proxy.listen(0, '127.0.0.2', resolve));
  onTestFinished(() => void proxy.close().closeAllConnections());
  const url = `http://127.0.0.2:${proxy.address().port}`;
  return { asked, p: await scratchProject({ settings: { env: { HTTP_PROXY: url, HTTPS_PROXY: url } } }) };
}

const TWICE = ['curl -s http://docs.example.com/a http://docs.example.com/b', 'curl -sp http://docs.example.com/'];
const LOCAL = '.harness-code/config.local.json';

test.each([
  ['once', true, 2, false],
  ['for the session', { allow: true, always: 0 }, 1, false],
  ['always', { allow: true, always: 1 }, 1, true],
])('a host that is allowed %s is reached, from the sandbox', async (_how, answer, questions, isSaved) => {
  const { p } = await upstream();
  const { asked, results } = await takeAsking(p, TWICE, answer);
  expect(results).toEqual(['farfar', 'far']);
  expect(asked.map(({ title, summary }) => [title, summary])).toEqual(
    TWICE.slice(0, questions).map((command) => ['Allow this host?', command]),
  );
  expect(p.exists(LOCAL) && p.read(LOCAL).includes('docs.example.com')).toBe(isSaved);
});

test('a host that is declined gets nothing, is asked about once, and the model hears the reason', async () => {
  const { p, asked: reached } = await upstream();
  const { asked, results } = await takeAsking(p, [TWICE[0]], { allow: false, reason: 'not that one' });
  expect([asked.length, reached]).toEqual([1, []]);
  expect(results[0]).toContain('blocked docs.example.com: the user declined, saying: not that one');
});

test('a program that ignores the proxy is held and asked about too', async () => {
  const { p } = await upstream();
  const get = `node -e "fetch('http://docs.example.com/').then((r) => r.text()).then(console.log)"`;
  const { asked, results } = await takeAsking(p, [get], true);
  expect([results, asked.map(({ input }) => input)]).toEqual([['far'], [{ host: 'docs.example.com', port: 80 }]]);
});

test("one answer covers all of a registry's hosts, and a rule that names the install needs none", async () => {
  const { p } = await upstream();
  const fetches = 'curl -s http://pypi.org/ http://files.pythonhosted.org/';
  const { asked, results } = await takeAsking(p, [fetches], true);
  expect([results, asked.length]).toEqual([['farfar'], 1]);

  const ruled = (await upstream()).p;
  const env = standIn(ruled, 'pip', `${fetches} http://docs.example.com/`);
  const [result] = await take(ruled, ['pip install x'], {
    env,
    args: [...ACCEPT, '--allowedTools', 'Bash(pip install *)'],
  });
  expect(result).toMatch(/^farfarSandbox.*\n\[The sandbox blocked docs.example.com/);
});

test('the question names the job that connects, and not the command that runs beside it', async () => {
  const { p } = await upstream();
  const fetching = `${waitFor('go')}; curl -s http://docs.example.com/; touch done`;
  const { asked } = await takeAsking(p, [job(fetching), `touch go; ${waitFor('done')}`], true);
  expect(asked.map(({ summary }) => summary)).toEqual([fetching]);
});

test.each([
  ['a strict list', { sandbox: { network: { strictAllowlist: true } } }, 'only what sandbox.allowedDomains'],
  ['a rule against fetching it', { permissions: { deny: ['WebFetch(domain:127.0.0.2)'] } }, 'the rule WebFetch'],
])('under %s nobody is asked about a host', async (_what, settings, cause) => {
  const host = await server('127.0.0.2');
  const { asked, results } = await takeAsking(await scratchProject({ settings }), [`curl -s ${host.url}`], true);
  expect([asked, host.connections, results[0]]).toEqual([[], 0, expect.stringContaining(cause)]);
});
