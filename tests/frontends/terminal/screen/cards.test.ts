import { expect, test } from 'vitest';
import { BYPASS, call } from '../../../support/project.ts';
import { KEYS } from '../../../support/terminal.ts';
import { answered, fromPrompt, idle, numbered, opened, shows, transcript, unfinished, WAIT } from './support.ts';

const cols = 60;

test('a running command shows its last lines live, and folds when it succeeds', async () => {
  const { p, t } = await opened({ script: [call('Bash', { command: `seq 20; ${WAIT}` }), 'Over.'], cols: 70 });
  t.say('go');
  await shows(t, /│ 20\n\n. Running Bash/);
  expect(transcript(t)).toMatchInlineSnapshot(`
    "› go

    $ seq 20; until [ -e go ]; do sleep 0.02; done  [running]
      │ … 14 lines
      │ 15
      │ 16
      │ 17
      │ 18
      │ 19
      │ 20

    * Running Bash Ns · esc stops"
  `);
  p.write('go', '');
  await t.sees('took ');
  await idle(t);

  expect(transcript(t)).toMatchInlineSnapshot(`
    "› go

    $ seq 20; until [ -e go ]; do sleep 0.02; done  [done]
      │ … 17 lines
      │ 18
      │ 19
      │ 20

    Over.

    took Ns"
  `);
});

test('a progress bar shows only its latest state', async () => {
  const { t } = await opened({ script: [call('Bash', { command: `printf '%s%%\\r' 10 55; ${WAIT}` })] });
  t.say('go');

  await t.sees(/running \d+s\n {2}│ 55%\n\n/);
});

test('a failed command never folds', async () => {
  const { t } = await answered([call('Bash', { command: 'seq 50; exit 1' }), 'Over.']);

  expect(transcript(t)).toContain(`[failed]\n${numbered(50, (n) => `  │ ${n}`).join('\n')}`);
});

test('an interrupted command says so, and keeps what it printed', async () => {
  const { t } = await opened({ script: [call('Bash', { command: `echo so far; ${WAIT}` })], cols: 80 });
  t.say('go');
  await t.sees('│ so far');
  t.type(KEYS.escape);
  await t.sees('! Interrupted');
  await idle(t);

  expect(transcript(t)).toMatchInlineSnapshot(`
    "› go

    $ echo so far; until [ -e go ]; do sleep 0.02; done  [interrupted]
      │ so far
      │ [Interrupted by the user before it finished.]

    ! Interrupted."
  `);
});

test('a refused edit says refused, and shows no diff', async () => {
  const edit = call('Edit', { file_path: 'a.txt', old_string: 'one', new_string: 'two' });
  const { t } = await answered([call('Read', { file_path: 'a.txt' }), edit, 'Over.'], {
    files: { 'a.txt': 'one\n' },
    args: ['--permission-mode', 'plan'],
    cols,
  });

  expect(transcript(t)).toMatch(/^Edit a.txt {2}\[refused\]$/m);
  expect(transcript(t)).not.toMatch(/applied|two/);
});

test('reads fold into a line that names them, but not one that failed', async () => {
  const read = (name) => call('Read', { file_path: name });
  const { t } = await answered(
    [[read('a.txt'), read('gone.txt')], call('Glob', { pattern: '*.txt' }), read('b.txt'), 'Over.'],
    {
      files: { 'a.txt': 'a', 'b.txt': 'b' },
      cols,
    },
  );

  expect(transcript(t)).toMatchInlineSnapshot(`
    "› go

    · Read a.txt

    Read gone.txt  [failed]
      │ gone.txt does not exist.

    · Glob *.txt · Read b.txt

    Over.

    took Ns"
  `);
});

test('a diff has numbers, wraps its changed lines, and shows no line endings', async () => {
  const lines = numbered(14, (n) => (n === 2 || n === 13 ? 'old' : `\tline ${n}`));
  const edit = call('Edit', {
    file_path: 'a.txt',
    old_string: 'old',
    new_string: 'new '.repeat(16),
    replace_all: true,
  });
  const { t } = await answered([call('Read', { file_path: 'a.txt' }), edit, 'Over.'], {
    files: { 'a.txt': `${lines.join('\r\n')}\r\n` },
    cols,
  });

  expect(transcript(t)).toMatchInlineSnapshot(`
    "› go

    · Read a.txt

    a.txt  +2 -2                                         applied
       1       line 1
       2 - old
       2 + new new new new new new new new new new new new new n
         + ew new new
       3       line 3
       4       line 4
       5       line 5
       ⋮
      10       line 10
      11       line 11
      12       line 12
      13 - old
      13 + new new new new new new new new new new new new new n
         + ew new new
      14       line 14

    Over.

    Changed 1 file: a.txt

    took Ns"
  `);
});

test('reasoning shows its latest rows while it streams', async () => {
  const reasoning = numbered(60, (n) => `idea${n}`).join(' ');
  const { t } = await opened({ script: [unfinished({ reasoning })], cols });
  t.say('go');
  await shows(t, /idea60\n\n. Thinking/);

  expect(transcript(t)).toMatchInlineSnapshot(`
    "› go

    ~ idea42 idea43 idea44 idea45 idea46 idea47 idea48 idea49
      idea50 idea51 idea52 idea53 idea54 idea55 idea56 idea57
      idea58 idea59 idea60

    * Thinking Ns · esc stops"
  `);
});

test('Ctrl+O unfolds reasoning, output, diffs and long messages, and again puts the screen back', async () => {
  const script = [
    { reasoning: `${'Thinking it over. '.repeat(9)}\n\nLast thought.`, ...call('Bash', { command: 'seq -f out%g 9' }) },
    call('Write', { file_path: 'new.txt', content: numbered(40, (n) => `new${n}`).join('\n') }),
    'Over.',
  ];
  const { t } = await opened({ script, args: [BYPASS, `${'word '.repeat(400)}ending`], rows: 120 });
  await t.sees('took ');
  await idle(t);
  const folded = fromPrompt(t);
  const hidden = ['Last thought.', 'out1', 'new40', 'ending'];
  expect(hidden.filter((text) => folded.includes(text))).toEqual([]);
  t.type(KEYS.ctrl('o'));
  for (const text of hidden) await t.sees(text);
  t.type(KEYS.ctrl('o'));
  await t.loses('Last thought.');
  await idle(t);

  expect(fromPrompt(t)).toBe(folded);
});
