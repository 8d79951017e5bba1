import { expect, test } from 'vitest';
import { call } from '../../../support/project.ts';
import { idle, opened, transcript } from './support.ts';

test('a skipped command is shown after the edit that failed, with the reason', async () => {
  const edit = call('Edit', { file_path: 'missing', old_string: 'a', new_string: 'b' });
  const { t } = await opened({ script: [[edit, call('Bash', { command: 'npm test' })], 'Over.'], cols: 70 });
  t.say('go');
  await t.sees('took ');
  await idle(t);
  expect(transcript(t)).toMatch(/Edit missing .*failed.*npm test .*not run.*earlier edit of missing failed/s);
});
