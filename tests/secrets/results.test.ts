import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { createSession, runAgent } from '../../dist/library/index.js';
import { allowing, fetching, LOOPBACK, site } from '../features/web/support.ts';
import { container, farProject } from '../support/hosts.ts';
import { BYPASS, call, project, scratchOf } from '../support/project.ts';
import { after, bash, drive, numbered, read, session } from '../tools/drive.ts';
import { expectKept, expectNone, fake, githubToken, masksIn, outline, privateKey } from './support.ts';

const grep = (pattern, more) => call('Grep', { pattern, output_mode: 'content', ...more });
const [PASSWORD, OTHER, THIRD, FOURTH] = [1, 2, 3, 4].map((n) => fake(n));
const ENV = `DB_HOST=localhost\nDB_PASSWORD=${PASSWORD}\n`;
const KEY = privateKey();

test('in default mode no key reaches the model or the log through Read, Grep, cat, grep -r or git remote', async () => {
  const npmrc = `//registry.npmjs.org/:_authToken=${OTHER}\n`;
  const p = await project({ files: { '.env': ENV, '.npmrc': npmrc, id_rsa: KEY.pem } });
  const remotes = `git remote add a https://me:${THIRD}@a.test/x && git remote add b https://me:swordfish@b.test/x`;
  execFileSync('sh', ['-c', `git init -q && ${remotes}`], { cwd: p.cwd, env: p.cleanEnv });
  const commands = ['cat .env .npmrc id_rsa', 'grep -r . .env .npmrc id_rsa', 'git remote -v'];
  const steps = [read('.env'), read('.npmrc'), read('id_rsa'), grep('.'), ...commands.map((line) => bash(line))];
  const results = (await drive(p, steps, { flags: [] })).map(outline);

  expectKept(p, PASSWORD, OTHER, THIRD, 'swordfish', ...KEY.lines);
  expect(results.slice(0, 2)).toEqual(['1|DB_HOST=localhost\n2|DB_PASSWORD=#', '1|//registry.npmjs.org/:_authToken=#']);
  expect(results.slice(3, 6)).toEqual(Array(3).fill(expect.stringContaining('DB_PASSWORD=#')));
  expect(results[6]).toContain('https://me:#@b.test/x');
  const told = p.model.requests.map(({ said }) => said.includes('RevealSecret asks the user'));
  expect(told).toEqual([false, true, ...Array(6).fill(false)]);
});

test('a value that is printed bare is masked, wherever and whenever its file was made', async () => {
  const show = (path) => `node -p "fs.readFileSync('${path}', 'utf8').split('=')[1]"`;
  const p = await project({ files: { 'packages/api/.env.local': `API_TOKEN=${PASSWORD}`, seed: THIRD } });
  const steps = [
    bash(`node -p process.env.DEPLOY_TOKEN; ${show('packages/api/.env.local')}`),
    bash(`mkdir web && echo "SECRET=$(cat seed)" > web/.env && ${show('web/.env')}`),
    after(
      () => p.write('web/.env', `A_SECRET=${FOURTH}\nDB_PASS=swordfish`),
      bash('cut -d= -f2 web/.env; rm web/.env'),
    ),
  ];
  const results = await drive(p, steps, { env: { DEPLOY_TOKEN: OTHER } });
  expect(results.map(outline)).toEqual(['#\n#', '#', '#\n#']);
  expectKept(p, PASSWORD, OTHER, THIRD, FOURTH, 'swordfish');
});

test('harmless values and placeholders stay in sight, and a weak password goes only where it is assigned', async () => {
  const harmless =
    'DB_HOST=localhost\nPORT=3000\nMAX_TOKENS=4096\nSORT_KEY=name\nDB_USER=postgres\nJWT_ALGORITHM=HS256';
  const example = 'DB_PASSWORD=changeme\nAPI_KEY=your-api-key-here\nTOKEN=<token>';
  const files = {
    '.env': `${harmless}\nDB_PASSWORD=postgres\nURL=postgres://app:postgres@db/app\n`,
    '.env.example': example,
    'README.md': 'Start postgres first.',
  };
  const { results } = await session(files, [bash('cat .env'), bash('cat .env.example'), bash('cat README.md')]);
  expect(results.map(outline)).toEqual([
    `${harmless}\nDB_PASSWORD=#\nURL=postgres://app:#@db/app`,
    example,
    'Start postgres first.',
  ]);
});

test('no cut leaves half a key', async () => {
  const [token, cut] = [githubToken(1), githubToken(2)];
  const files = {
    '.env': ENV,
    'a.txt': KEY.pem,
    'long.js': `${' '.repeat(1975)}${token}`,
    'wide.js': `needle${' '.repeat(476)}${cut}`,
    'big.log': `${numbered(5000)}${token}\n${numbered(5000)}`,
  };
  const [second, third] = [privateKey(), privateKey()];
  const p = await project({ files: { ...files, 'b.txt': second.pem, 'c.txt': third.pem } });
  const results = await drive(p, [
    read('a.txt', { offset: 4, limit: 2 }),
    grep('^[A-Za-z0-9+/]{64}$', { path: 'b.txt' }),
    bash('sed -n 4,5p c.txt'),
    read('long.js'),
    grep('needle'),
    bash('head -c 48 .env'),
    bash('cat big.log'),
    (request) => bash(`grep -rh secret ${scratchOf(request)}/outputs`),
  ]);
  expect([0, 2, 7].map((at) => outline(results[at]).split('\n[')[0])).toEqual(['4|#\n5|#', '#\n#', '#']);
  expectKept(p, PASSWORD, token, cut, ...[KEY, second, third].flatMap(({ lines }) => lines));
});

test("a job's output is held back while a key may be half written", async () => {
  const token = githubToken(3);
  const p = await project({ files: { a: `up\n${token.slice(0, 18)}`, b: `${token.slice(18)}\n` } });
  const waitFor = (name) => `until [ -e ${name} ]; do sleep 0.01; done`;
  const output = (block) => call('TaskOutput', { task_id: 'job-1', block });
  const job = bash(`cat a; touch ready; ${waitFor('go')}; cat b`, { run_in_background: true });
  const results = await drive(p, [job, bash(waitFor('ready')), output(false), bash('touch go'), output(true)]);
  expect([results[2], outline(results[4])]).toEqual(['up\n[Still running]', '#\n[Exit code 0]']);
});

test('a mask is the same after a resume, tells secrets apart, and is another on another machine', async () => {
  const files = { '.env': `A_PASSWORD=postgres\nB_PASSWORD=${OTHER}\n` };
  const { p, results } = await session(files, [read('.env')]);
  const resumed = await drive(p, [bash('cat .env')], { flags: ['-c'] });
  const elsewhere = await session(files, [read('.env')]);
  expect(masksIn(resumed[1])).toEqual(masksIn(results[0]));
  expect(new Set([...masksIn(results[0]), ...masksIn(elsewhere.results[0])]).size).toBe(4);
});

test('notes, piped input and what hooks add are masked, and what is typed goes as typed', async () => {
  const hooks = { PostToolUse: [{ hooks: [{ type: 'command', command: 'cat .env >&2; exit 2' }] }] };
  const files = {
    '.env': ENV,
    'api/.env': 'A_PASSWORD=swordfish',
    'AGENTS.md': '@api/.env\n',
    '~/.harness-code/config.json': { hooks },
  };
  const p = await project({ files, script: [bash('true'), 'Done.'] });
  const [typed, committed] = [githubToken(4), githubToken(5)];
  const commit = `git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m "${'x '.repeat(25)}${committed}"`;
  execFileSync('sh', ['-c', commit], { cwd: p.cwd, env: p.cleanEnv });
  await p.run(['-p', `use ${typed}`, BYPASS], { stdin: `it printed ${PASSWORD}` });

  const [first, second] = p.model.requests;
  for (const part of [`use ${typed}`, 'it printed #', 'A_PASSWORD=#', 'x x #'])
    expect(outline(first.said)).toContain(part);
  expect(outline(second.result)).toContain('DB_PASSWORD=#');
  expectKept(p, PASSWORD, committed);
});

test("in the library, so are a tool's errors and views, mentions, side requests and a child's results", async () => {
  const p = await project({ files: { '.env': ENV }, aside: 'Seen.' });
  const tool = (name, run) => ({
    name,
    description: name,
    inputSchema: { type: 'object' },
    prepare: (_input, context) => ({ summary: `with ${PASSWORD}`, run: () => run(context) }),
  });
  const tools = [
    tool('Fails', () => Promise.reject(new Error(`refused ${PASSWORD}`))),
    tool('Shows', () => ({ content: 'Shown.', view: { kind: 'table', rows: [[PASSWORD]] } })),
    tool('Asks', (context) => context.complete({ prompt: `is ${PASSWORD} strong?` })),
    tool('Attaches', async (context) => (await context.gate.attachments('@.env'))[0].text),
    tool('Delegates', async (context) => (await context.spawn({ prompt: 'look' })).text),
  ];
  p.model.add(...tools.map(({ name }) => call(name, {})), bash('cat .env'), 'Looked.', 'Done.');
  const agent = await createSession({ ...p.options, tools, permissionMode: 'bypassPermissions' });
  const events = [];
  agent.subscribe((event) => events.push(event));
  expect((await agent.prompt('go')).text).toBe('Done.');
  await agent.close();
  expectKept(p, PASSWORD);
  expectNone(JSON.stringify(events), PASSWORD);
  expect(p.exists('~/.harness-code/keys')).toBe(false);
});

test('the small model that judges a command sees all of it', async () => {
  const command = 'touch $(echo made)';
  const p = await project({
    files: { '.env': `A_PASSWORD='${command}'` },
    script: [bash(command), 'Done.'],
    aside: 'no',
  });
  await runAgent('go', { ...p.options, permissionMode: 'auto', settings: { sandbox: { mode: 'off' } } });
  expect(p.model.asides[0].said).toContain(command);
});

test("a far project's secrets are masked", async (context) => {
  const p = await farProject(await container(context), { files: { 'api/.env': `API_TOKEN=${PASSWORD}` } });
  const results = await drive(p, [bash('cd api; . ./.env; echo $API_TOKEN'), read('api/.env')]);
  expect(results.map(outline)).toEqual([expect.stringMatching(/^#\n/), '1|API_TOKEN=#']);
});

test('the user can clear a name or switch masking off, and a project can only once it is trusted', async () => {
  const off = { secrets: { enabled: false } };
  const p = await project({ files: { '.env': `${ENV}DEMO_TOKEN=${OTHER}`, '.harness-code/config.json': off } });
  p.write('~/.harness-code/config.json', { secrets: { ignore: ['DEMO_*'] } });
  expect(outline((await drive(p, [read('.env')]))[0])).toContain(`DB_PASSWORD=#\n3|DEMO_TOKEN=${OTHER}`);
  expect((await drive(p, [read('.env')], { flags: ['--trust'] }))[0]).toContain(PASSWORD);
});

test('a page is masked before it is cut into parts, and a document before it is indexed', async () => {
  const key = githubToken('page');
  const p = await project({ files: { 'docs/deploy.md': `# Deploy\n\nThe deploy token is ${key}.\n` } });
  const s = await site({ '/a': `<html><body><p>Use ${key} here</p></body></html>` });
  await p.run(['knowledge', 'ingest', 'docs']);
  const steps = [fetching(`${s.url}/a`, { offset: 12 }), call('KnowledgeLookup', { query: 'deploy token' })];
  const results = await drive(p, steps, { flags: allowing(LOOPBACK) });
  expect(results).toEqual([expect.stringContaining('here'), expect.stringContaining('The deploy token is [secret:')]);
  expectKept(p, key);
  expectNone((await p.run(['knowledge', 'search', 'deploy'])).stdout, key);
});
