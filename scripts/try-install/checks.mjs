import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROMPT, STEPS, TEST_ARGS } from '../../examples/repair-script.mjs';
import { startEndpoint } from '../../tests/support/endpoint/index.mjs';
import { ROOT, run, scratch } from './tools.mjs';

/** A user's program. Node 20 runs no TypeScript, so it is what the type checker emits that does the repair. */
const PROGRAM = `import { runAgent } from 'harness-code';
${['files', 'net', 'providers', 'rules', 'settings', 'shell', 'util'].map((name) => `import 'harness-code/${name}';`).join('\n')}

const { text, reason } = await runAgent(${JSON.stringify(PROMPT)}, {
  cwd: process.cwd(),
  baseURL: process.env.HARNESS_BASE_URL,
  permissionMode: 'bypassPermissions',
});
console.log(text);
// @ts-expect-error: were the types lost, this would pass.
reason satisfies number;
`;

/** Has `command` repair a copy of the example, with a scripted model. */
async function repair(node, command) {
  const cwd = scratch('project');
  cpSync(join(ROOT, 'examples/failing-test'), cwd, { recursive: true });
  const model = await startEndpoint(STEPS);
  const env = { HARNESS_BASE_URL: model.url, HARNESS_MODEL: 'scripted', HARNESS_API_KEY: 'scripted-model-key' };
  const answer = await run(node, command, cwd, env).finally(model.close);
  assert.match(answer, /the tests pass/);
  assert.match(model.requests[2].result, /paginate\.js/, 'The search found nothing.');
  await run(node, [node, ...TEST_ARGS], cwd);
}

export async function checkCommand(node, harness) {
  await repair(node, [harness, '-p', PROMPT, '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash']);
  // This takes SQLite, the other package with machine code.
  const cwd = scratch('notes');
  writeFileSync(join(cwd, 'note.md'), 'The wombat digs.');
  assert.match(await run(node, [harness, 'knowledge', 'ingest', 'note.md'], cwd), /1 /);
}

/** The package's own declarations are checked too, so one that needs a package of ours to be installed fails here. */
export async function compileProgram(node, project) {
  const compilerOptions = {
    strict: true,
    skipLibCheck: false,
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
    typeRoots: [join(ROOT, 'node_modules/@types')],
  };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['main.mts'] }));
  writeFileSync(join(project, 'main.mts'), PROGRAM);
  await run(node, [node, join(ROOT, 'node_modules/typescript/bin/tsc')], project);
}

export const checkLibrary = (node, project) => repair(node, [node, join(project, 'main.mjs')]);

const WANTED = [
  /^(?:package\.json|README\.md|LICENSE|scripts\/record-source\.mjs)$/,
  /^dist\/(?:main\.js|cli\.pack|parts\.bin|package\.json|settings\.schema\.json|NOTICES\.txt)$/,
  /^dist\/library\/(?:package\.json|[\w-]+\.js|types\/.+\.d\.ts)$/,
];

export function checkContents(files, folder) {
  const junk = files.map(({ path }) => path).filter((path) => !WANTED.some((pattern) => pattern.test(path)));
  assert.deepEqual(junk, []);
  assert.ok(JSON.parse(readFileSync(join(folder, 'dist/settings.schema.json'), 'utf8')).properties.mcpServers);
}
