import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { BYPASS, call, isRunning, project, ROOT } from '../support/project.ts';
import { KEYS, readyTerminal } from '../support/terminal.ts';

const USERS = '~/.harness-code/extensions';
const PROJECTS = '.harness-code/extensions';
const CONFIG = '~/.harness-code/config.json';
const source = (fields, lead = '') =>
  `import { defineExtension } from 'harness-code';\n${lead}\nexport default defineExtension({ name: 'x', ${fields} });`;
const saying = (name, text) =>
  `commands: [{ name: '${name}', description: 'd', run: (_, { ui }) => ui.show(${text}) }]`;

test('the example extensions add a tool, a guard with a setting, and a section of the prompt', async () => {
  const p = await project({
    script: [call('WordCount', { path: 'a.txt' }), call('Write', { file_path: 'my.lock', content: 'x' }), 'Done.'],
    files: {
      'a.txt': 'one two three',
      [CONFIG]: {
        extensions: [join(ROOT, 'examples/extensions')],
        extensionSettings: { 'keep-lockfiles': { lockfiles: ['my.lock'] } },
      },
    },
  });
  expect((await p.run(['-p', 'go', BYPASS])).status).toBe(0);
  expect(p.results()).toEqual(['3 words', expect.stringContaining('my.lock is generated')]);
  expect(p.model.requests[0].raw).toContain('Change my.lock only');
  expect(p.exists('my.lock')).toBe(false);
});

test("a project's code waits for trust, and again once a file that it imports changes", async () => {
  const p = await project({
    files: {
      'package.json': { type: 'commonjs' },
      [`${PROJECTS}/hello.js`]: source(
        saying('hello', 'word'),
        "import { word } from './_word.js'; console.log('RAN');",
      ),
      [`${PROJECTS}/_word.js`]: "export const word = 'first';",
    },
  });
  const untrusted = await p.run(['extension', 'status']);
  expect(untrusted.stdout).toMatch(/^hello +inactive +It waits for trust/);
  await p.run(['trust']);
  expect((await p.run(['-p', '/hello'])).stdout).toContain('first');
  p.write(`${PROJECTS}/_word.js`, "export const word = 'second';");
  const lapsed = await p.run(['-p', '/hello']);
  expect(lapsed.stderr).toContain('There is no command /hello');
  expect(lapsed.stdout).not.toContain('RAN');
});

test("a project's settings can't name code, since trust in them would outlast an edit", async () => {
  const p = await project({ files: { '.harness-code/config.json': { extensions: ['x.mjs'] }, 'x.mjs': source('') } });
  expect((await p.run(['extension', '--trust'])).stdout).toMatch(/x +inactive .*Move it to/);
});

test('edited code is picked up, a broken edit leaves the old version, and deactivating takes all away', async () => {
  const version = (word) => source(`${saying('hello', "word + '!'")}, prompt: () => 'Say ' + word`, word);
  const p = await project({
    script: ['One.', 'Two.', 'Three.'],
    files: {
      [`${USERS}/hello/index.mjs`]: version("import { word } from './word.mjs';"),
      [`${USERS}/hello/word.mjs`]: "export const word = 'apple';",
    },
  });
  const t = await readyTerminal(p);
  t.say('a');
  await t.sees('One.');
  p.write(`${USERS}/hello/word.mjs`, "export const word = 'pear';");
  t.say('/extension activate hello');
  await t.sees('Activated hello.');
  p.write(`${USERS}/hello/index.mjs`, source("load() { throw new Error('bad edit'); }"));
  t.say('/extension activate hello');
  await t.sees(/bad edit \(index.mjs:3\)/);
  t.say('/hello');
  await t.sees('pear!');
  t.say('b');
  await t.sees('Two.');
  t.say('/extension deactivate hello');
  await t.sees('Deactivated hello');
  t.say('c');
  await t.sees('Three.');
  expect(p.model.requests.map(({ raw }) => /Say (?:apple|pear)/.exec(raw)?.[0])).toEqual([
    'Say apple',
    'Say pear',
    undefined,
  ]);
  t.say('/hello');
  await t.sees('There is no command /hello');
});

test("activating a project's new code asks for trust first", async () => {
  const p = await project();
  const t = await readyTerminal(p);
  p.write(`${PROJECTS}/hello.mjs`, source(saying('hello', "'hi'")));
  t.say('/extension activate hello');
  await t.sees('Trust it');
  t.type('Trust it');
  await t.loses('Not now');
  t.type(KEYS.enter);
  await t.sees('Activated hello.');
});

test('a failed activation leaves no tool, note, turn or process, and the others work', async () => {
  const broken = source(`
    tools: [{ name: 'Ghost', description: 'd', inputSchema: { type: 'object' }, prepare() {} }],
    prompt: () => 'GHOST',
    async load(context) {
      context.pin('ghost', 'GHOST');
      context.note('ghost', 'GHOST');
      context.enqueueTurn('GHOST');
      await new Promise((onOutput) =>
        context.local.spawn({ argv: ['sh', '-c', 'echo $$ > pid; echo up; exec sleep 60'], cwd: context.cwd, onOutput }));
      throw new Error('no luck');
    }`);
  let wasRunning: boolean | undefined;
  const p = await project({
    script: [
      () => {
        wasRunning = isRunning(Number(p.read('pid')));
        return 'Done.';
      },
    ],
    files: {
      [`${USERS}/broken.mjs`]: broken,
      [`${USERS}/clash.mjs`]: source(saying('help', "''")),
      [`${USERS}/misspelt.mjs`]: source('load: () => ({ beforeTol() {} })'),
      [`${USERS}/syntax.mjs`]: 'export default {{',
      [`${USERS}/works.mjs`]: `\ufeff${source("prompt: () => 'I WORK'").replaceAll('\n', '\r\n')}`,
    },
  });
  const { status, stderr } = await p.run(['-p', 'go']);
  expect(status).toBe(0);
  expect(stderr).toMatch(
    /broken .*no luck.*\n.*clash .*\/help is taken.*\n.*Did you mean.*beforeTool.*\n.*syntax was not/,
  );
  expect(p.model.requests.map(({ raw }) => [/ghost/i.test(raw), raw.includes('I WORK')])).toEqual([[false, true]]);
  expect(wasRunning).toBe(false);
});

test('handlers that throw, hang, answer nonsense or fail in the background are named, and the turn goes on', async () => {
  const unruly = source(`load: () => ({
    beforeTurn() {
      Promise.reject('stray rejection');
      setTimeout(() => { throw new Error('stray throw'); });
      return new Promise(() => {});
    },
    beforeRequest: () => ({ maxOutputTokens: 'many' }),
    beforeTool: ({ tool }) => (tool === 'Write' ? new Promise(() => {}) : undefined),
    beforeRun: () => true,
    afterTool: () => 1,
    beforeStop() { throw new Error('thrown'); },
  })`);
  const p = await project({
    script: [call('Bash', { command: 'echo fine' }), call('Write', { file_path: 'a', content: 'x' }), 'Done.'],
    files: { [`${USERS}/unruly.mjs`]: unruly, [CONFIG]: { extensionTimeout: 2 } },
  });
  const { status, stdout, stderr } = await p.run(['-p', 'go', BYPASS]);
  expect([status, stdout]).toEqual([0, 'Done.\n']);
  for (const said of ['background: stray rejection', 'background: stray throw', 'beforeTurn took over 2s', 'thrown'])
    expect(stderr).toContain(said);
  expect(p.results()).toEqual([expect.stringContaining('fine'), expect.stringContaining('unruly failed to check it')]);
});

test("a plugin's extension applies in child sessions too", async () => {
  const code = source(`
    commands: [{ name: 'delegate', description: 'd', run: (_, context) => context.spawn({ prompt: 'go' }) }],
    tools: [{ name: 'Depth', description: 'd', inputSchema: { type: 'object' },
      prepare: (_, { depth }) => ({ summary: '', effects: [{ kind: 'session' }], run: () => 'tool ' + depth }) }],
    prompt: ({ depth }) => 'prompt ' + depth,
    load: ({ depth }) => ({ afterTool: () => ({ append: 'hook ' + depth }) })`);
  const p = await project({
    script: [call('Depth'), 'Done.'],
    files: { 'kit/.claude-plugin/plugin.json': { name: 'kit', harnessExtensions: './x.mjs' }, 'kit/x.mjs': code },
  });
  expect((await p.run(['-p', '/delegate', '--plugin-dir', 'kit'])).status).toBe(0);
  expect(p.results().join()).toMatch(/tool 1.*hook 1/s);
  expect(p.model.requests[0].raw).toContain('prompt 1');
});

test('a guard whose import was interrupted is in force for the next prompt', async () => {
  const p = await project({ script: [call('Write', { file_path: 'a', content: 'x' }), 'Done.'] });
  const waits = `import { existsSync, writeFileSync } from 'node:fs';
    writeFileSync(${JSON.stringify(p.path('importing'))}, '');
    while (!existsSync(${JSON.stringify(p.path('go-on'))})) await new Promise((done) => setTimeout(done, 10));`;
  p.write(`${USERS}/guard.mjs`, source("load: () => ({ beforeTool: () => ({ refuse: 'GUARDED' }) })", waits));
  p.write(
    'main.mjs',
    `import { existsSync, writeFileSync } from 'node:fs';
    import { createSession } from 'harness-code';
    const session = await createSession(${JSON.stringify({ ...p.options, readSettingsFiles: true, permissionMode: 'acceptEdits' })});
    const first = session.prompt('go');
    while (!existsSync('importing')) await new Promise((done) => setTimeout(done, 10));
    session.interrupt();
    await first;
    writeFileSync('go-on', '');
    await session.prompt('again');
    await session.close();`,
  );
  mkdirSync(p.path('node_modules'));
  symlinkSync(ROOT, p.path('node_modules/harness-code'));
  await promisify(execFile)(process.execPath, ['main.mjs'], { cwd: p.cwd, env: p.cleanEnv, timeout: 20_000 });
  expect([p.results()[0], p.exists('a')]).toEqual([expect.stringContaining('GUARDED'), false]);
});

test('code that was activated by its path is not run again by a reload', async () => {
  const p = await project({ files: { 'mine.mjs': source(saying('hello', "'apple'")) } });
  const t = await readyTerminal(p);
  t.say('/extension activate ./mine.mjs');
  await t.sees('Activated mine');
  p.write('mine.mjs', source(saying('hello', "'pear'")));
  t.say('/reload');
  await t.sees(/Reloaded/i);
  t.say('/hello');
  await t.sees('apple');
  t.say('/extension activate mine');
  await t.sees(/Activated mine.*Activated mine/s);
  t.say('/hello');
  await t.sees('pear');
});
