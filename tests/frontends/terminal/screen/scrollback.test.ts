import { expect, test } from 'vitest';
import { BYPASS, call, project, until } from '../../../support/project.ts';
import { readyTerminal, terminal } from '../../../support/terminal.ts';
import { answered, count, idle, numbered, opened, quit, settings, transcript, turn, WAIT } from './support.ts';

const marks = (text) => text.match(/mark\d+/g);

test.each([
  [80, 24],
  [20, 6],
  [40, 3],
])('at %i by %i, each line of long prose, code and tables is printed once', async (cols, rows) => {
  const text = [
    ...numbered(100, (n) => `Line mark${n} ${'of some prose '.repeat(n % 9)}`),
    numbered(150, (n) => `mark${100 + n}`).join(' '),
    '```js',
    ...numbered(100, (n) => `const mark${250 + n} = '${'x'.repeat(n)}';`),
    '```',
    '| Name | N |\n|-|-|',
    ...numbered(130, (n) => `| mark${350 + n} | ${n} |`),
  ].join('\n');
  const p = await project({ script: [{ text, pieceLength: 200, pauseMs: 3 }] });
  const t = terminal(p, ['go'], { cols, rows });
  await until(() => t.all().includes('took '));
  await quit(t);

  expect(marks(t.all())).toEqual(marks(text));
  expect(t.all()).not.toMatch(/esc stops|Type to steer|Writing/);
  expect(t.raw).not.toMatch(/\x1b\[[23]J|\x1bc/);
});

test('parallel calls that overflow the screen are each printed once, in order', async () => {
  const calls = numbered(6, (n) => call('Bash', { command: `seq 9; ${WAIT}; echo out${n} # mark${n}` }));
  const { p, t } = await opened({ script: [calls, 'Over.'], rows: 10 });
  t.say('go');
  await t.sees('│ 9');
  p.write('go', '');
  await t.sees('took ');
  await idle(t);

  expect(t.all().match(/mark\d|│ out\d/g)).toEqual(numbered(6, (n) => [`mark${n}`, `│ out${n}`]).flat());
  expect(t.all()).not.toContain('running');
});

test('/clear starts at the top of the screen and keeps the old transcript above it', async () => {
  const { t } = await answered(['The old answer.']);
  t.say('/clear');
  await t.loses('The old answer.');
  await idle(t);

  expect(count(t.all(), 'The old answer.')).toBe(1);
  expect(t.screen()).toMatch(/^\s*╻ ╻/);
});

test('a resumed session is drawn as it was live', async () => {
  const script = [
    { reasoning: 'A thought.', text: 'Looking.', ...call('Read', { file_path: 'a.txt' }) },
    [call('Read', { file_path: 'missing.txt' }), call('Nonesuch', { what: 'x' })],
    call('Edit', { file_path: 'a.txt', old_string: 'one', new_string: 'two' }),
    call('Bash', { command: 'seq 30; exit 3' }),
    '**Done**\n\n```py\nprint(1)\n```\n\n| a | b |\n|-|-|\n| 1 | 2 |',
    'Second.',
  ];
  const { p, t } = await answered(script, { files: { 'a.txt': 'one\n' } });
  t.say('!echo mine');
  await t.sees('│ mine');
  await idle(t);
  await turn(t, 'more on @a.txt please');
  const live = transcript(t);
  await quit(t);
  const resumed = await readyTerminal(p, [BYPASS, '--continue']);

  await expect.poll(() => transcript(resumed), { timeout: 20_000 }).toBe(live);
});

test('a resumed session prints only its end, and /search finds the rest', async () => {
  const { p, t } = await answered([{ text: numbered(1200, (n) => `row ${n}.`).join('\n'), pieceLength: 5000 }]);
  await quit(t);
  const resumed = await readyTerminal(p, ['--continue']);
  await until(() => resumed.all().includes('Earlier messages are in /search.'));
  expect(resumed.all()).not.toContain('row 77.');
  resumed.say('/search row 77.');

  await resumed.sees('row 78.');
});

test('nothing is written while idle', async () => {
  const { t } = await answered(['Hello.'], { files: settings({ theme: 'dark' }) });
  t.type('x');
  await t.sees('› x');
  await until(() => t.raw.endsWith('\x1b[?2026l'));
  const { length } = t.raw;
  // Longer than any beat or blink. A slow machine can only make this pass.
  await new Promise((resolve) => setTimeout(resolve, 1200));

  expect(t.raw.slice(length)).toBe('');
});
