// An extension file can do all that a built-in feature can.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { BYPASS, call, project, ROOT } from '../support/project.ts';

const USERS = '~/.harness-code/extensions';
const source = (fields, lead = '') => `${lead}\nexport default { name: 'x', ${fields} };`;

/** A folder of the source as JavaScript, which imports harness by the names that the package exports. */
function copyOf(folder, to) {
  const files = readdirSync(join(ROOT, 'src/features', folder), { recursive: true }).filter((name) => /\./.test(name));
  return files.map((name) => {
    const text = readFileSync(join(ROOT, 'src/features', folder, name), 'utf8');
    if (!name.endsWith('.ts')) return [`${to}/${name}`, text];
    const code = transformSync(text, { loader: 'ts' })
      .code.replace(/[./]+\/plugin\/index\.ts/g, 'harness-code')
      .replace(/[./]+\/(?:plugin\/(\w+)|(util)\/index)\.ts/g, 'harness-code/$1$2')
      .replace(/\.ts"/g, '.js"');
    return [`${to}/${name.replace(/ts$/, 'js')}`, code];
  });
}

test("a built-in feature, copied out of the source, works as a user's extension", async () => {
  // The original keeps its names.
  const renamed = `import { todos } from './todos/index.js';
    const rename = (part) => ({ ...part, name: 'My' + part.name });
    export default { ...todos, tools: todos.tools.map(rename), commands: todos.commands.map(rename) };`;
  const p = await project({
    script: [call('MyTodoWrite', { todos: [{ content: 'Water the plants', status: 'pending' }] }), 'Done.'],
    files: {
      ...Object.fromEntries([
        ...copyOf('work/todos', `${USERS}/copy/todos`),
        ...copyOf('work/shared', `${USERS}/copy/shared`),
      ]),
      [`${USERS}/copy/index.mjs`]: renamed,
    },
  });
  const first = await p.run(['-p', 'go']);
  expect([first.status, first.stderr]).toEqual([0, expect.not.stringContaining('Extension')]);
  expect((await p.run(['-c', '-p', '/Mytodos'])).stdout).toContain('Water the plants');
});

test("a file's subcommand gets the shell's words, and its check is part of the doctor's", async () => {
  const p = await project({
    script: ['An answer.'],
    files: {
      [`${USERS}/greet.mjs`]: source(
        `commands: [{ name: 'greet', description: 'd', argumentHint: 'WORDS', isSubcommand: true,
          run: (_, { ui }, argv) => ui.show(JSON.stringify(argv)) }],
        check: async () => [{ subject: 'Greeter', status: 'broken', detail: 'Hoarse.', remedy: 'Rest.' }]`,
        "console.log('imported');",
      ),
    },
  });
  const words = ["bob's", '', 'a "b" \\ c', '--loud'];
  expect((await p.run(['greet', ...words])).stdout).toBe(`imported\n${JSON.stringify(words)}\n`);
  expect((await p.run(['meet', 'me'])).stdout).toBe('imported\nAn answer.\n');
  expect(await p.run(['doctor'])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/broken +Greeter +Hoarse/),
  });
});

test("a file's wakeOn, key variables, inventory and items of trust are heeded", async () => {
  const p = await project({
    script: [call('Bash', { command: 'echo "[$MY_SERVICE]"' }), 'Done.'],
    files: {
      [`${USERS}/all.mjs`]: source(`
        wakeOn: ['afterTool'],
        keyVariables: () => ['MY_SERVICE'],
        needsTrust: async () => ({ 'tasks.txt': ['run the tasks'] }),
        inventory: async () => [{ kind: 'gadget', name: 'whisk', source: 'drawer' }],
        commands: [{ name: 'state', description: 'd', async run(_, { ui, setup, catalogue }) {
          const { name } = (await catalogue.inventory()).find(({ kind }) => kind === 'gadget');
          ui.show([name, setup.isTrusted('run the tasks')].join());
        } }],
        load: ({ ui }) => (ui.warn('woken'), { afterTool: () => ({ append: 'appended' }) })`),
    },
  });
  const untrusted = await p.run(['-p', '/state']);
  expect(untrusted.stdout).toBe('whisk,false\n');
  expect(untrusted.stderr).toMatch(/^[^\n]*Off until trusted: all in tasks.txt[^\n]*\n$/);
  await p.run(['trust']);
  expect(await p.run(['-p', '/state'])).toMatchObject({ stdout: 'whisk,true\n', stderr: '' });
  await p.run(['-p', 'go', BYPASS], { env: { MY_SERVICE: 'plain' } });
  expect(p.results()).toEqual([expect.stringMatching(/^\[\].*appended/s)]);
});

test('a field that is not understood is an error, and a guard that fails to wake lets nothing through', async () => {
  const p = await project({
    script: [call('Write', { file_path: 'a', content: 'x' }), 'Done.'],
    files: {
      [`${USERS}/a.mjs`]: source('wakeon: []'),
      [`${USERS}/b.mjs`]: source("commands: [{ name: 'b', description: 'd', subcommand: true, run() {} }]"),
      [`${USERS}/c.mjs`]: source(
        "tools: [{ name: 'C', description: 'd', inputSchema: { type: 'object' }, defered: true, prepare() {} }]",
      ),
      [`${USERS}/d.mjs`]: source("load: () => ({ beforeStop: () => ({ continuewith: 'more' }) })"),
      [`${USERS}/e.mjs`]: source("wakeOn: ['beforeTurn'], load: () => ({ beforeTool: missing })"),
    },
  });
  const { status, stderr } = await p.run(['-p', 'go', BYPASS]);
  expect(status).toBe(0);
  for (const field of ['wakeon', 'subcommand', 'defered', 'continuewith'])
    expect(stderr).toContain(`no field "${field}"`);
  expect([p.results(), p.exists('a')]).toEqual([[expect.stringContaining('e failed to load')], false]);
});
