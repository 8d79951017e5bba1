// What checkpoints add to a command in a large repository: the wait before it starts, and after it ends.
import { execFileSync } from 'node:child_process';
import { createSession, defineTool } from 'harness-code';
import { call, median, ms, repeat, withProject } from './support.mjs';

const FILES = 50_000;
const ROUNDS = 7;

const files = { '.gitignore': 'node_modules/\n*.log\n', 'node_modules/a/index.js': '' };
for (let n = 0; n < FILES; n += 1)
  files[`packages/p${n % 50}/src/m${n % 2500}/file${n}.ts`] = `export const value${n} = ${n};\n`.repeat(40);

/** The milliseconds that each of `count` calls waited for a snapshot, in a new session. */
async function waits({ cwd, env, model }, count) {
  const times = {};
  // It declares no effects, so it is bracketed as a command is, and takes no time itself.
  const tool = defineTool({
    name: 'Anything',
    description: 'May change any file',
    inputSchema: { type: 'object' },
    prepare: () => ({
      run() {
        times.run = performance.now();
        return 'ok';
      },
    }),
  });
  const session = await createSession({
    cwd,
    env,
    tools: [tool],
    persist: true,
    permissionMode: 'bypassPermissions',
    onEvent(event) {
      if (event.type === 'warning') throw new Error(event.text);
      times[event.type] = performance.now();
    },
  });
  try {
    return await repeat(count, async () => {
      model.add(call('Anything'), 'Done.');
      const { reason, error } = await session.prompt('go');
      if (reason !== 'done') throw new Error(error);
      return { before: times.run - times.call, after: times.result - times.run };
    });
  } finally {
    await session.close();
  }
}

export default () =>
  withProject({ files }, async (project) => {
    const { cwd, env } = project;
    execFileSync('sh', ['-c', 'git init -q && git add -A'], { cwd, env });
    const [cold, ...warm] = await waits(project, ROUNDS + 1);
    const [next] = await waits(project, 1);
    const size = `${FILES.toLocaleString('en')} files`;
    return [
      [`${size}, the first snapshot ever`, ms(cold.before)],
      [`${size}, the first of a later session`, ms(next.before)],
      [`${size}, warm, before a command`, ms(median(warm.map(({ before }) => before)))],
      [`${size}, warm, after it, with the comparison`, ms(median(warm.map(({ after }) => after)))],
    ];
  });
