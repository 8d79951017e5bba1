import { expect, test } from 'vitest';
import { BYPASS, call, PROVIDERS, project } from '../support/project.ts';

test.each(PROVIDERS)('it repairs a failing test over %s', async (provider) => {
  const p = await project({
    provider,
    files: {
      'add.mjs': 'export const add = (a, b) => a - b;\n',
      'test.mjs':
        "import { add } from './add.mjs';\nif (add(1, 2) !== 3) throw new Error('wrong sum');\nconsole.log('passed');\n",
    },
    script: [
      { reasoning: 'Run it first.', ...call('Bash', { command: 'node test.mjs' }) },
      call('Read', { file_path: 'add.mjs' }),
      call('Edit', { file_path: 'add.mjs', old_string: 'a - b', new_string: 'a + b' }),
      call('Bash', { command: 'node test.mjs' }),
      'Fixed.',
    ],
  });
  const { status, stdout } = await p.run(['-p', 'fix the test', BYPASS]);

  expect({ status, stdout }).toEqual({ status: 0, stdout: 'Fixed.\n' });
  expect(p.results()).toEqual([
    expect.stringContaining('wrong sum'),
    expect.stringContaining('a - b'),
    'Edited add.mjs.',
    'passed',
  ]);
  expect(p.model.requests.at(-1).turns[1].reasoning).toBe('Run it first.');
});
