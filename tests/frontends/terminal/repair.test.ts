import { expect, test } from 'vitest';
import { BYPASS, call, project } from '../../support/project.ts';
import { KEYS, readyTerminal } from '../../support/terminal.ts';

test('on leaving, the transcript stays, followed by the command that resumes it', async () => {
  const p = await project({
    files: { 'note.txt': 'hello' },
    script: [call('Read', { file_path: 'note.txt' }), 'It says hello.'],
  });
  const t = await readyTerminal(p, [BYPASS]);
  t.say('read the note');
  await t.sees('took ');
  t.type(KEYS.ctrl('d'));

  expect((await t.exited).exitCode).toBe(0);
  expect(t.all()).toMatch(
    /› read the note\n\n· Read note.txt\n\nIt says hello.\n\ntook .*\n\nTo resume: harness --resume \w{8}$/,
  );
});
