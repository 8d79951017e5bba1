import { expect, test } from 'vitest';
import { open } from '../frontends/terminal/input/drive.ts';
import { BYPASS, call, project, UNMASKED } from '../support/project.ts';
import { bash, drive, read } from '../tools/drive.ts';
import { expectKept, expectNone, fake, githubToken, outline } from './support.ts';

const [PASSWORD, TYPED] = [fake('file'), fake('typed')];

test('a memory keeps no password that a sentence, a command line or a secret file gives away', async () => {
  const p = await project({ files: { 'api/.env': `A_SECRET=${PASSWORD}` } });
  const content = `The password is swordfish. Run mysql -u root -pmarlin app, with ${PASSWORD}.`;
  const results = await drive(p, [
    call('MemoryWrite', { title: 'Db', content }),
    call('MemoryLookup', { query: 'project/db' }),
  ]);
  expect(results[1].replaceAll('[secret removed]', '#')).toContain(
    'The password is #. Run mysql -u root -p# app, with #.',
  );
});

test("the history's file holds no typed secret, and the model is not told what a command of the user's printed", async () => {
  const { p, t } = await open({ script: ['Noted.'], files: { '.env': `A_SECRET=${PASSWORD}` } });
  t.say('!cat .env');
  await t.settles('A_SECRET=');
  t.say(`the token is ${TYPED}`);
  await t.settles('Noted.');
  t.say('/confg apiKey swordfish');
  await t.sees('Did you mean');
  expectNone(p.read('~/.harness-code/history.jsonl'), TYPED, 'swordfish');
  expect(outline(p.model.requests[0].said)).toMatch(new RegExp(`A_SECRET=#.*the token is ${TYPED}`, 's'));
  expectKept(p, PASSWORD);
});

test('a mistyped command under -p neither sends its key nor prints it', async () => {
  const p = await project();
  const lines = [
    '/confg apiKey K',
    '/config.apiKey K',
    ' /config apiKey K',
    '/config apiKey=K x',
    'confg apiKey K',
    '/K',
  ];
  const runs = await Promise.all(
    lines.map((line) => p.run(['-p', line.replace(/K\b/, TYPED), '--output-format', 'json'])),
  );
  expect([runs.map(({ status }) => status), p.model.requests]).toEqual([lines.map(() => 2), []]);
  expectNone(JSON.stringify(runs), TYPED);
});

test('/export, /trace and harness trace hold no secret, even of a session that was logged unmasked', async () => {
  const token = githubToken('old');
  const p = await project({ files: { '.env': `A_SECRET=${PASSWORD}\nDB_PASSWORD=marlin`, 'a.js': token } });
  p.model.add(read('.env'), bash('cat a.js; . ./.env; echo $A_SECRET'), 'Done.');
  await p.run(['-p', 'the password is swordfish', BYPASS, ...UNMASKED]);
  expect(p.read(p.logs()[0])).toContain(PASSWORD);

  await p.run(['-c', '-p', '/export out.md']);
  const copies = [p.read('out.md')];
  for (const args of [['-c', '-p', '/trace'], ['trace']]) copies.push(p.read((await p.run(args)).stdout.trim()));
  for (const copy of copies) {
    expect(copy).toContain('A_SECRET=[secret removed]');
    expectNone(copy, PASSWORD, token, 'swordfish', 'marlin');
  }
});
