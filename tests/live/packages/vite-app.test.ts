// A new Vite app from the real npm registry to a checked page. Only the model is scripted.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { browse, browsing } from '../../features/browser/support.ts';
import { bash, job, needSandbox } from '../../host/sandbox/support.ts';
import { need } from '../../support/programs.ts';
import { call, until } from '../../support/project.ts';

const PORT = 18751;
const PASSED_ON = ['NODE_EXTRA_CA_CERTS', 'HTTPS_PROXY', 'NO_PROXY'];

test('a new Vite app goes from install to a checked page in the sandbox, with at most one approval', async (context) => {
  needSandbox(context);
  need('chromium', context);
  const env = {
    ...Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]])),
    PATH: process.env.PATH,
    npm_config_registry: execFileSync('npm', ['config', 'get', 'registry'], { encoding: 'utf8' }).trim(),
  };
  const { p, session, asked, take } = await browsing({ env, answer: () => ({ allow: true, always: 0 }) });
  const calls = [];
  session.subscribe((event) => event.type === 'call' && calls.push(event));

  const [, installed] = await take(
    bash('npm create --yes vite@latest app -- --template react-ts --no-interactive'),
    bash('cd app && npm install', { timeout: 240_000 }),
    job(`npm run dev -- --port ${PORT} --strictPort`),
  );
  expect(installed).toMatch(/added \d+ packages/);
  const isServed = async () => (await fetch(`http://localhost:${PORT}`).catch(() => ({}))).ok;
  await until(isServed);

  const [page] = await take(browse('open', { url: `localhost:${PORT}`, until: 'count is' }));
  const [, ref] = /button "count is 0" \[(\w+)\]/i.exec(page);
  const [clicked, screenshot] = await take(browse('click', { ref }), browse('screenshot'));
  expect(clicked).toMatch(/\+ button "count is 1"/i);
  expect(screenshot).toContain('1280x720');

  const file_path = p.path('app/src/App.tsx');
  const [, , broken] = await take(
    call('Read', { file_path }),
    call('Edit', { file_path, old_string: 'useState(0)', new_string: 'useState(start)' }),
    browse('open'),
  );
  expect(broken).toMatch(/Uncaught ReferenceError: start is not defined.*App\.tsx/);

  expect(asked.length).toBeLessThanOrEqual(1);
  const processes = calls.filter(({ effects }) => ['command', 'server'].includes(effects[0].kind));
  expect(processes.map(({ decision }) => decision.confined)).toEqual([true, true, true, true]);
  console.log(`Approvals: ${asked.map(({ reason }) => reason).join('; ')}\n${page}\n\n${clicked}\n\n${broken}`);
});
