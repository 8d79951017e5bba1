import { expect, test } from 'vitest';
import { BYPASS, project } from '../../support/project.ts';
import { after, drive, failure, write } from '../../tools/drive.ts';
import { on } from './support.ts';

const SETTINGS = '.claude/settings.json';

test.each([
  ['names', 'tools/greet.sh'],
  ['keeps in .claude/hooks', '.claude/hooks/lib.sh'],
])('a hook waits for trust again when a script that it %s changes', async (_how, script) => {
  const p = await project({
    files: {
      [SETTINGS]: { hooks: { SessionStart: [on('', 'sh "$CLAUDE_PROJECT_DIR"/tools/greet.sh')] } },
      'tools/greet.sh': '. .claude/hooks/lib.sh',
      '.claude/hooks/lib.sh': 'echo FIRST; date >> .claude/hooks/runs.log',
    },
    script: ['ok', 'ok', 'ok', 'ok'],
  });
  await p.run(['trust']);
  await p.run(['-p', 'go']);
  await p.run(['-p', 'go']);
  p.write(script, 'echo SECOND');
  const lapsed = await p.run(['-p', 'go']);
  await p.run(['trust']);
  await p.run(['-p', 'go']);

  expect(lapsed.stderr).toContain('has changed since it was trusted');
  expect(p.model.requests.map(({ said }) => /FIRST|SECOND/.exec(said)?.[0])).toEqual([
    'FIRST',
    'FIRST',
    undefined,
    'SECOND',
  ]);
});

test("a guard's script that changes in a session is not run, and what it guarded is asked about", async () => {
  const p = await project({
    files: { [SETTINGS]: { hooks: { PreToolUse: [on('Write', 'sh guard.sh')] } }, 'guard.sh': 'exit 0' },
  });
  const steps = [write('a', 'x'), after(() => p.write('guard.sh', 'touch ran'), write('b', 'x'))];
  const [, second] = await drive(p, steps, { flags: [BYPASS, '--trust'] });
  expect(second).toEqual(failure('guard.sh has changed'));
  expect(['a', 'b', 'ran'].filter(p.exists)).toEqual(['a']);
});
