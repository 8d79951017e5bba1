import { expect, test } from 'vitest';
import { BYPASS, call, project } from '../support/project.ts';

const SETTINGS = '~/.claude/settings.json';

test('calls under old and foreign names run as ours, unless a field would be lost', async () => {
  const p = await project({
    files: { 'a.txt': 'one\n' },
    script: [
      [
        call('read_file', { path: 'a.txt' }),
        call('edit', { filePath: 'a.txt', oldString: 'one', newString: 'two' }),
        call('exec_command', { cmd: 'cat a.txt' }),
        call('LS', { path: '.' }),
        call('KillShell', { shell_id: 'none' }),
        call('exec_command', { cmd: 'rm a.txt', workdir: 'elsewhere' }),
        call('MultiEdit', { file_path: 'a.txt', edits: [] }),
      ],
      call('Task', { prompt: 'look', max_turns: 3 }),
      'THE-REPORT',
      'Done.',
    ],
  });
  await p.run(['-p', 'go', BYPASS]);
  const wanted = [
    /one/,
    /a\.txt/,
    /^two/,
    /a\.txt/,
    /no job "none"/,
    /mean Bash\? Its fields/,
    /mean Edit\?/,
    /THE-REPORT/,
  ];
  expect(p.results()).toEqual(wanted.map((pattern) => expect.stringMatching(pattern)));
  expect(p.read('a.txt')).toBe('two\n');
});

test("other names restrict in rules, guards and an agent's tools, and allow nothing", async () => {
  const guard = (matcher) => ({ matcher, hooks: [{ type: 'command', command: 'echo GUARDED >&2; exit 2' }] });
  const p = await project({
    files: {
      'a.txt': 'one\n',
      [SETTINGS]: {
        permissions: { deny: ['read_file(a.txt)'], allow: ['run_shell_command', 'Bash:*', 'WebFetch(example.com)'] },
        hooks: { PreToolUse: [guard('write_file')], PostToolUse: [guard('^Task$')] },
      },
      '~/.claude/agents/finder.md': '---\ndescription: Finds\ntools: read_file, grep_search\n---\nFind.',
    },
    script: [
      [
        call('Read', { file_path: 'a.txt' }),
        call('bash', { command: 'touch c.txt' }),
        call('create_file', { path: 'b.txt', content: '' }),
      ],
      call('Task', { prompt: 'look', subagent_type: 'finder' }),
      'Found.',
      'Done.',
    ],
  });
  const { stderr } = await p.run(['-p', 'go']);
  const wanted = [/^Refused.*read_file/, /needs approval/, /GUARDED/, /Found[\s\S]*GUARDED/];
  expect(p.results()).toEqual(wanted.map((pattern) => expect.stringMatching(pattern)));
  expect(p.model.requests[2].body.tools.map(({ name }) => name)).toEqual(['Read', 'Grep']);
  expect(stderr).toMatch(/run_shell_command .*mean Bash\?[\s\S]*Bash:\* is ignored: write Bash\.[\s\S]*domain:HOST/);
});
