import { expect, test } from 'vitest';
import { BYPASS, call, until } from '../../../support/project.ts';
import { KEYS, readyTerminal } from '../../../support/terminal.ts';
import { idle, opened, quit, WAIT } from './support.ts';

/** A title, a clipboard write, a cleared scrollback, a colour, a mode in its 8-bit form, a reset and a reversal. */
const BAD = 'A\x1b]0;owned\x07\x1b]52;c;b3duZWQ=\x07\x1b[3J\x1b[45m\x9b?1003h\x1bc\u202eZ';
const LEAK = /\x1b\]0;owned|\x1b\]52|\x1b\[3J|\x1b\[45m|\x9b|\x1bc|\u202e/;

test('no escape from the model, a tool or a file reaches the terminal: live, unfolded or resumed', async () => {
  const name = `${BAD}.txt`;
  const script = [
    {
      reasoning: BAD,
      text: BAD,
      pieceLength: 3,
      pauseMs: 2,
      ...call('Bash', { command: `cat ./*.txt; ${WAIT} # ${BAD}` }),
    },
    [call('Read', { file_path: name }), call('Read', { file_path: `no${name}` }), call(BAD, { what: BAD })],
    call('Edit', { file_path: name, old_string: 'old', new_string: BAD }),
    call('Bash', { command: 'cat ./*.txt; ls; exit 1' }),
    `# ${BAD}\n[${BAD}](${BAD}) \`${BAD}\` &#27;[3J\n\`\`\`js ${BAD}\n"${BAD}"\n\`\`\`\n|${BAD}|\n|-|\n|${BAD}|`,
  ];
  const { p, t } = await opened({ script, files: { [name]: `${BAD}\nold\n` }, rows: 100 });
  t.say('go');
  await t.sees('│ old');
  p.write('go', '');
  await t.sees('took ');
  expect(t.all()).toMatch(/applied\n.*A␛\]0;owned␇/);
  t.type(KEYS.ctrl('o'));
  await t.sees('esc goes back');
  await quit(t);
  const resumed = await readyTerminal(p, [BYPASS, '--continue']);
  await resumed.sees('took ');

  expect(t.raw).not.toMatch(LEAK);
  expect(resumed.raw).not.toMatch(LEAK);
});

test('no escape in an error reaches the terminal, while retrying, at the end or resumed', async () => {
  const body = { error: { message: BAD } };
  const { p, t } = await opened({
    script: [
      { status: 503, headers: { 'retry-after': '59' }, body },
      { status: 400, body },
    ],
  });
  t.say('go');
  await t.sees('try 2');
  t.type(KEYS.enter);
  await t.sees('! 400');
  await idle(t);
  await quit(t);
  const resumed = await readyTerminal(p, ['--continue']);
  await resumed.sees('! 400');

  expect(t.raw + resumed.raw).not.toMatch(LEAK);
});

test('no escape in a prompt, a title, a branch or a model id reaches the terminal', async () => {
  const { t } = await opened({
    script: ['Hi.'],
    files: { '.git/HEAD': `ref: refs/heads/${BAD}\n` },
    args: ['--model', `m${BAD}`, `say ${BAD}`],
    cols: 200,
  });
  await t.sees('took ');
  await t.sees('project (A');
  await until(() => t.title.startsWith('say A'));

  expect(t.raw).not.toMatch(LEAK);
});
