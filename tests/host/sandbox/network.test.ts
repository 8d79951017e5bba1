import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { runtimePrefix } from '../../../src/host/sandbox/runtime.ts';
import { need } from '../../support/programs.ts';
import { ROOT, until } from '../../support/project.ts';
import {
  awaitJob,
  bash,
  job,
  needSandbox,
  processesWith,
  scratchFolder,
  scratchProject,
  server,
  take,
} from './support.ts';

beforeEach((context) => {
  needSandbox(context);
  for (const program of ['curl', 'socat']) need(program, context);
});

const listing = (...allowedDomains) => scratchProject({ settings: { sandbox: { allowedDomains } } });

test('with no list, nothing is reached, and the model is told so', async () => {
  const host = await server('127.0.0.1');
  const [result] = await take(await scratchProject(), [`curl -sS ${host.url}`]);
  expect([result, host.connections]).toEqual([expect.stringContaining('there is no network'), 0]);
});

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

test('a host that is not listed is not reached, and the model is told which are', async () => {
  const other = await server('127.0.0.3');
  const commands = ['-sS', '-sSf', '-sSp', '-sS --noproxy "*"'].map((flags) => `curl ${flags} ${other.url}`);
  for (const result of await take(await listing('127.0.0.2'), commands))
    expect(result).toContain('only 127.0.0.2 can be reached');
  expect(other.connections).toBe(0);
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
  expect((await take(p, ['touch a']))[0]).toMatch(/Not run.*sandbox.allowedDomains did not start \(.*domain/i);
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
