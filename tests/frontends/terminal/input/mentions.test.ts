import { expect, test } from 'vitest';
import { BYPASS, call, until } from '../../../support/project.ts';
import { KEYS } from '../../../support/terminal.ts';
import { ARMED, held, imagesOf, open, PNG, request } from './drive.ts';

const files = {
  'src/math.js': 'MATH BODY',
  'src/main.js': 'MAIN BODY',
  'my notes.txt': 'NOTES BODY',
  'shot.png': PNG,
  '~/outside.txt': 'OUTSIDE BODY',
  '~/second.txt': 'SECOND BODY',
};

test('@ offers paths, and Tab takes the one selected', async () => {
  const { t } = await open({ files });
  t.type('see @ma');
  await t.sees(/see @ma\n.*\n› src\/main.js/);
  expect(t.from('› see')).toMatchInlineSnapshot(`
    "› see @ma
    ────
    › src/main.js
      src/math.js"
  `);
  t.type(`${KEYS.down}${KEYS.tab}now`);
  await t.drafts('see @src/math.js now');
});

test('Enter on a loose match completes it, quoted where it has spaces, and sends nothing', async () => {
  const { p, t } = await open({ files });
  t.type('@mynts');
  await t.sees('› my notes.txt');
  t.type(KEYS.enter);
  await t.drafts('@"my notes.txt"');
  expect(p.model.requests).toEqual([]);
});

test('completing in the middle of a mention replaces all of it', async () => {
  const { t } = await open({ files });
  t.type(`@src/mat.ts too${KEYS.left.repeat(7)}`);
  await t.sees('› src/math.js');
  t.type(KEYS.tab);
  await t.drafts('@src/math.js too');
});

test('a shell command is run as typed, though it has an @ in it', async () => {
  const { p, t } = await open({ files });
  t.type('@');
  await t.sees('src/');
  t.say(`${KEYS.backspace}!touch @src`);
  await until(() => p.exists('@src'));
});

test('files, folders and images are attached, and other @ words are only words', async () => {
  const { p, t } = await open({ files, script: ['Fine.'], rows: 30 });
  t.say('(@src/math.js), @"my notes.txt" @src @shot.png @nobody me@src/main.js ok');
  const first = await request(p);
  expect(first.said).toMatch(/MATH BODY.*NOTES BODY.*main\.js/s);
  expect(first.said).not.toContain('MAIN BODY');
  expect(imagesOf(first)).toHaveLength(1);
  await t.settles('Fine.');
  expect(t.from('› (@src').split('\n\n')[0]).toMatchInlineSnapshot(`
    "› (@src/math.js), @"my notes.txt" @src @shot.png @nobody me@src/main.js ok
      attached src/math.js
      attached my notes.txt
      attached src
      attached shot.png"
  `);
});

test('mentions are found in Chinese, which has no spaces', async () => {
  const { p, t } = await open({ files, script: ['ok'] });
  t.say('比较@src/math.js和@src/main.js的区别');
  expect((await request(p)).said).toMatch(/MATH BODY.*MAIN BODY/s);
});

test('an attached file counts as read', async () => {
  const script = [call('Write', { file_path: 'src/math.js', content: 'new' }), 'Done.'];
  const { p, t } = await open({ files, script, args: [BYPASS] });
  t.say('rewrite @src/math.js please');
  await request(p, 2);
  expect(p.read('src/math.js')).toBe('new');
});

test('steering carries its attachments', async () => {
  const step = held(call('Read', { file_path: 'src/main.js' }));
  const { p, t } = await open({ files, script: [step, 'ok'] });
  t.say('go');
  await request(p);
  t.say('and @src/math.js too');
  await t.sees('next step: and @src/math.js too');
  step.release();
  expect((await request(p, 2)).said).toMatch(/MATH BODY.*and @src\/math.js too/s);
});

test('a file outside the project is attached once approved, and ahead of what was typed meanwhile', async () => {
  const { p, t } = await open({ files, script: ['ok', 'ok'] });
  t.say('read @~/outside.txt first');
  await t.sees(ARMED);
  t.say('then this');
  await t.sees('next step: then this');
  await t.sees(ARMED);
  t.type('y');
  expect((await request(p)).said).toMatch(/OUTSIDE BODY.*outside.txt first.*then this/s);
});

test('Esc at the question about an outside file gives the message back, and asks no more', async () => {
  const { p, t } = await open({ files });
  t.say('read @~/outside.txt @~/second.txt now');
  await t.sees(ARMED);
  t.type(KEYS.escape);
  await t.drafts('read @~/outside.txt @~/second.txt now');
  expect(t.screen()).not.toContain('Allow');
  expect(p.model.requests).toEqual([]);
});

test('a file that a deny rule covers is not attached', async () => {
  const { p, t } = await open({ files, script: ['ok'], args: ['--disallowedTools', 'Read'] });
  t.say('see @src/math.js now');
  expect((await request(p)).said).not.toContain('MATH BODY');
});
