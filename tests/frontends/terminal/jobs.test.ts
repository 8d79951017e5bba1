import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { need } from '../../support/programs.ts';
import { BYPASS, call, project, until } from '../../support/project.ts';
import { KEYS, readyTerminal } from '../../support/terminal.ts';

const waitFor = (name) => `until [ -e ${name} ]; do sleep 0.01; done`;
const told = (p) => JSON.stringify(p.model.requests.at(-1).turns);

test('Ctrl+B and a timeout leave a command running, and its end is shown and wakes the agent', async () => {
  const p = await project({
    script: [
      call('Bash', { command: `echo first-$((1+1)); ${waitFor('go')}; echo broke-$((2+2)); exit 3` }),
      call('Bash', { command: 'sleep 300', timeout: 50 }),
      'Waiting.',
      'I saw it fail.',
    ],
  });
  const t = await readyTerminal(p, [BYPASS, 'build']);
  await t.sees('first-2');
  t.type(KEYS.ctrl('b'));
  await t.sees(/took.*2 jobs running/s);
  expect(p.results()).toEqual([
    expect.stringMatching(/^first-2\n\[The user sent it to the background.*job-1/),
    expect.stringMatching(/^\[Not done after 0.05s.*job-2/),
  ]);

  p.write('go', '');
  await t.sees(/Exit code 3\s+first-2\s+broke-4.*I saw it fail/s);
  expect(told(p).match(/has ended/g)).toHaveLength(1);
  expect(told(p)).toContain('broke-4');

  t.say('/exit');
  await t.sees('Stopped job-2 (sleep 300)');
});

test('the user types a password into a job, and neither the model nor the log gets it', async () => {
  const ask = String.raw`printf '\033]52;c;aGk=\007'; read -sp 'Password: ' word; echo; echo "got $word, ${'$'}{#word} long"; read -p 'Code? ' code; echo; read -p 'More? ' more`;
  const p = await project({
    script: [
      call('Bash', { command: ask, tty: true }),
      'Over to you.',
      call('TaskOutput', { task_id: 'job-1' }),
      'Thanks.',
    ],
  });
  const t = await readyTerminal(p, [BYPASS, 'log in']);
  await t.sees(/job-1 seems to wait for a password.*took/s);
  t.say('/tasks attach');
  await t.sees(/^Password:.*ctrl\+\] leaves/s);
  t.say('hunter-two');
  await t.sees('Code?');
  t.say('zq');
  await t.sees('More?');
  t.type('\x1d');
  await t.sees('Over to you.');
  t.say('go on');
  await t.sees('Thanks.');

  expect(p.results()[1]).toBe(
    'Password:\ngot [typed by the user], 10 long\n[typed by the user]\n\nMore?\n[Still running]',
  );
  expect(readFileSync(p.logs()[0], 'utf8') + told(p) + p.read('~/.harness-code/history.jsonl')).not.toContain('hunter');
  expect(t.raw).not.toContain('\x1b]52');
});

test('the rest of a password does not become a message when its job ends too soon', async () => {
  const p = await project();
  const t = await readyTerminal(p, []);
  t.say(`!!read -sn 3 -p 'Password: '`);
  await t.sees(/^Password:.*ctrl\+\] leaves/s);
  t.type('hun');
  await t.sees('has ended');
  t.say('ter-two');
  await t.sees(/\$ read .* done/);
  expect([t.screen(), p.model.requests]).toEqual([expect.not.stringContaining('ter-two'), []]);
});

test('!python3 is interactive, a plain command is not, and the model hears of both', async (context) => {
  need('python3', context);
  const p = await project({ script: ['Noted.'] });
  const t = await readyTerminal(p, []);
  t.say('!python3');
  await t.sees(/>>>.*ctrl\+\] leaves/s);
  t.say('print(6 * 7000)');
  await t.sees(/42000\n>>>/);
  t.type(KEYS.ctrl('d'));
  await t.sees(/\$ python3 +done/);
  t.say('!test -t 1 || echo plain-$((1+1))');
  await t.sees('plain-2');
  t.say('and so?');
  await until(() => p.model.requests.length > 0);
  expect(told(p)).toMatch(/The user ran: python3.*42000.*plain-2/);
});
