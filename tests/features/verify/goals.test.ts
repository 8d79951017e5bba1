import { expect, test } from 'vitest';
import { BYPASS, call, project } from '../../support/project.ts';

test.each(['/goal go', '/loop 2 go'])(
  "under %s the user's check is on the receipt, and needs no reminder",
  async (line) => {
    const files = { 'package.json': { scripts: { test: 'exit 1' } } };
    const p = await project({ files, script: [call('Write', { file_path: 'a.js', content: '' }), 'I wrote a.js.'] });
    const { stdout } = await p.run(['-p', `${line} --verify "node a.js"`, BYPASS, '--output-format', 'json']);
    expect(JSON.parse(stdout)).toMatchObject({
      num_turns: 2,
      receipt: { verdict: 'passed', checks: [{ command: 'node a.js' }] },
    });
  },
);
