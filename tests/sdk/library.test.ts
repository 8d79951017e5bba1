import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { promisify } from 'node:util';
import { createSession, defineTool, runAgent } from 'harness-code';
import { expect, test } from 'vitest';
import { call, project, ROOT } from '../support/project.ts';

const run = promisify(execFile);

function install(p) {
  mkdirSync(p.path('node_modules'));
  symlinkSync(ROOT, p.path('node_modules/harness-code'));
}

test('a program that imports it gets an answer, and ends by itself with nothing printed or stored', async () => {
  const p = await project({
    files: { 'note.txt': 'hello' },
    script: [call('Read', { file_path: 'note.txt' }), ({ result }) => `It says ${result}`],
  });
  install(p);
  p.write(
    'main.mjs',
    `import { runAgent } from 'harness-code';\nconsole.log(JSON.stringify(await runAgent('read it', ${JSON.stringify(p.options)})));`,
  );
  const { stdout, stderr } = await run(process.execPath, ['main.mjs'], { cwd: p.cwd, env: p.cleanEnv });

  expect(JSON.parse(stdout)).toMatchObject({
    text: 'It says 1|hello',
    reason: 'done',
    usage: { input: 200, output: 20 },
  });
  expect([stderr, readdirSync(p.home), readdirSync(p.cleanEnv.TMPDIR)]).toEqual(['', [], []]);
});

test("its types check a user's program, and infer a tool's input", async () => {
  const compilerOptions = {
    strict: true,
    module: 'nodenext',
    target: 'es2023',
    noEmit: true,
    types: ['node'],
    typeRoots: [`${ROOT}/node_modules/@types`],
  };
  const p = await project({
    files: {
      'tsconfig.json': { compilerOptions, files: ['main.mts'] },
      'main.mts': `import { defineTool, runAgent } from 'harness-code';
        const tool = defineTool({
          name: 'Shout', description: 'Shouts',
          inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
          prepare: ({ text }) => ({ summary: text, run: () => text.toFixed() }),
        });
        const answer: string = (await runAgent('hi', { tools: [tool] })).text;`,
    },
  });
  install(p);
  const { stdout } = await run(process.execPath, [`${ROOT}/node_modules/typescript/bin/tsc`], { cwd: p.cwd }).catch(
    (failure) => failure,
  );
  expect(stdout.match(/error TS.*/g)).toEqual([expect.stringContaining("'toFixed' does not exist on type 'string'")]);
});

test("it takes the caller's own model, history and tools", async () => {
  const p = await project();
  const seen = [];
  const provider = {
    id: 'mine',
    async reply({ system, messages }) {
      seen.push({ system, messages });
      const last = messages.at(-1);
      return {
        content:
          last.role === 'tool' ? last.content : [{ type: 'call', id: 'a', name: 'Shout', input: { text: 'hey' } }],
      };
    },
  };
  const shout = defineTool({
    name: 'Shout',
    description: 'Shouts',
    inputSchema: { type: 'object', properties: { text: { type: 'string' } } },
    prepare: ({ text }) => ({ summary: text, effects: [{ kind: 'session' }], run: () => text.toUpperCase() }),
  });
  const messages = [
    { role: 'user', content: 'earlier' },
    { role: 'assistant', content: 'noted' },
  ];
  const result = await runAgent('go', {
    provider,
    cwd: p.cwd,
    env: p.cleanEnv,
    systemPrompt: 'Mine.',
    messages,
    tools: [shout],
  });

  expect(result).toMatchObject({ text: 'HEY', reason: 'done' });
  expect(seen[0]).toMatchObject({
    system: 'Mine.',
    messages: [{ content: [{ text: 'earlier' }] }, { content: [{ text: 'noted' }] }, { role: 'user' }],
  });
});

test('a tool that declares no effects needs approval', async () => {
  const p = await project({ script: [call('Vague'), 'ok'] });
  const vague = {
    name: 'Vague',
    description: 'x',
    inputSchema: { type: 'object' },
    prepare: () => ({ summary: 'x', run: () => 'ran' }),
  };
  await runAgent('go', { ...p.options, tools: [vague], permissionMode: 'acceptEdits' });
  expect(p.results()[0]).toMatch(/^Refused/);
});

test.each([
  [{ maxTurn: 3 }, 'Did you mean maxTurns?'],
  [{ maxTurns: Number.NaN }, '"maxTurns" must be a whole number'],
  [{ permissionMode: 'yolo' }, '"permissionMode" must be one of'],
  [{ cwd: '/no/such/folder' }, 'There is no folder'],
  [{ messages: [{ role: 'system', content: 'x' }] }, '"messages.0.role" must be one of'],
  [{ tools: [{ name: 'has space' }] }, 'letters, digits'],
  [{ settings: { permissions: { deny: 'Bash' } } }, '"settings.permissions.deny" must be a list'],
])('the options %j are rejected by name', async (options, complaint) => {
  await expect(runAgent('hi', { ...(await project()).options, ...options })).rejects.toThrow(complaint);
});

test('a turn that fails resolves with the reason', async () => {
  const p = await project({ script: [{ status: 401, body: 'no' }] });
  expect(await runAgent('hi', p.options)).toMatchObject({ reason: 'error', error: expect.stringContaining('401') });
});

test('prompts wait their turn, and a fork goes its own way', async () => {
  const p = await project({ script: ['one', 'two', 'in the fork', 'in the original'] });
  const session = await createSession(p.options);
  expect((await Promise.all([session.prompt('a'), session.prompt('b')])).map(({ text }) => text)).toEqual([
    'one',
    'two',
  ]);

  const fork = await session.fork();
  await fork.prompt('c');
  await fork.close();
  await session.prompt('d');
  await session.close();

  const endings = p.model.requests.slice(2).map(({ turns }) => turns.slice(-2).map(({ text }) => text));
  expect(endings).toEqual([
    ['two', 'c'],
    ['two', 'd'],
  ]);
  await expect(session.prompt('e')).rejects.toThrow('closed');
});

test('a fork keeps the effort that was chosen since the session opened', async () => {
  const p = await project();
  const session = await createSession({ ...p.options, effort: 'low' });
  await session.prompt('/effort high');
  const fork = await session.fork();
  const { text } = await fork.prompt('/effort');
  await Promise.all([fork.close(), session.close()]);

  expect(text).toMatch(/is high/);
});

test('two sessions in one process do not meet', async () => {
  const [a, b] = await Promise.all(
    ['a', 'b'].map((name) =>
      project({
        files: { [`${name}/x`]: '' },
        script: [call('Bash', { command: `cd ${name}` }), call('Bash', { command: 'pwd' }), 'ok'],
      }),
    ),
  );
  await Promise.all([a, b].map((p) => runAgent('go', { ...p.options, permissionMode: 'bypassPermissions' })));
  expect([a.results()[1], b.results()[1]]).toEqual([a.path('a'), b.path('b')]);
});

test("a caller's tool takes the place of a built-in one of its name", async () => {
  const names = ['WebSearch', 'WebFetch', 'LSP', 'Skill', 'AboutHarness'];
  const tools = names.map((name) =>
    defineTool({
      name,
      description: 'Mine',
      inputSchema: { type: 'object', properties: {} },
      prepare: () => ({ summary: name, effects: [{ kind: 'session' }], run: () => `my ${name}` }),
    }),
  );
  const p = await project({ script: [names.map((name) => call(name, {})), 'Done.'] });
  await runAgent('go', { ...p.options, tools });
  expect(p.results()).toEqual(names.map((name) => `my ${name}`));
  await expect(runAgent('go', { ...p.options, tools: [tools[0], tools[0]] })).rejects.toThrow('Two tools are named');
});

test("an extension can't declare a setting that another has", async () => {
  const p = await project();
  const extensions = [{ name: 'mine', settings: { hooks: {} } }];
  await expect(runAgent('go', { ...p.options, extensions })).rejects.toThrow('the setting "hooks": hooks has it');
});
