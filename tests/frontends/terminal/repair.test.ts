import { expect, test } from 'vitest';
import { call } from '../../support/project.ts';
import { fromPrompt, opened, quit, turn } from './screen/support.ts';

const files = {
  'src/math.js': 'exports.add = (a, b) => {\n  return a - b;\n};\n',
  'test.js': `const sum = require('./src/math.js').add(2, 3);
if (sum !== 5) { console.log('not ok: add(2, 3) gave ' + sum); process.exit(1); }
for (let n = 1; n <= 20; n += 1) console.log('ok case ' + n);`,
};
const runTests = call('Bash', { command: 'node test.js' });
const script = [
  { reasoning: 'The failure should say where to look, so the tests come first, before any reading.', ...runTests },
  [
    call('Grep', { pattern: 'add' }),
    call('Read', { file_path: 'src/math.js' }),
    call('Read', { file_path: 'test.js' }),
  ],
  { text: 'It subtracts.', ...call('Edit', { file_path: 'src/math.js', old_string: 'a - b', new_string: 'a + b' }) },
  runTests,
  '## Fixed\n\n- `add` in **src/math.js** subtracted its arguments where it should have added them.\n- All 20 cases pass.',
];

async function repair(cols) {
  const { t } = await opened({ files, script, cols });
  await turn(t, 'fix the failing test');
  return t;
}

test('a repair at 60 columns', async () => {
  expect(fromPrompt(await repair(60))).toMatchInlineSnapshot(`
    "› fix the failing test

    ~ The failure should say where to look, so the tes… (ctrl+o)

    $ node test.js  [failed]
      │ not ok: add(2, 3) gave -1
      │ [Exit code 1]

    · Grep "add" · Read src/math.js, test.js

    It subtracts.

    src/math.js  +1 -1                                   applied
       1   exports.add = (a, b) => {
       2 -   return a - b;
       2 +   return a + b;
       3   };

    $ node test.js  [done]
      │ … 17 lines
      │ ok case 18
      │ ok case 19
      │ ok case 20

    Fixed

    • add in src/math.js subtracted its arguments where it
      should have added them.
    • All 20 cases pass.

    Changed 1 file: src/math.js
    ✓ node test.js passed on the final state

    took Ns

    ────────────────────────────────────────────────────────────
    › Ask for anything
    ────────────────────────────────────────────────────────────
    bypass · sonnet-5-5 · ░░░░░░░░ 110/1M 0% · $0.0015"
  `);
});

test('a repair at 100 columns', async () => {
  expect(fromPrompt(await repair(100))).toMatchInlineSnapshot(`
    "› fix the failing test

    ~ The failure should say where to look, so the tests come first, before any reading.

    $ node test.js  [failed]
      │ not ok: add(2, 3) gave -1
      │ [Exit code 1]

    · Grep "add" · Read src/math.js, test.js

    It subtracts.

    src/math.js  +1 -1                                                       applied
       1   exports.add = (a, b) => {
       2 -   return a - b;
       2 +   return a + b;
       3   };

    $ node test.js  [done]
      │ … 17 lines
      │ ok case 18
      │ ok case 19
      │ ok case 20

    Fixed

    • add in src/math.js subtracted its arguments where it should have added them.
    • All 20 cases pass.

    Changed 1 file: src/math.js
    ✓ node test.js passed on the final state

    took Ns

    ────────────────────────────────────────────────────────────────────────────────────────────────────
    › Ask for anything
    ────────────────────────────────────────────────────────────────────────────────────────────────────
    bypass · sonnet-5-5 · ░░░░░░░░ 110/1M 0% · cache 0% · $0.0015 · project"
  `);
});

test('at 200 columns, outcomes stay near what they are about', async () => {
  const rows = (await repair(200)).all().split('\n');

  expect(rows.filter((row) => / (failed|applied|done)/.test(row)).map((row) => row.length)).toEqual([80, 80, 80]);
  expect(rows.at(-2)).toBe('─'.repeat(200));
});

test('on leaving, the transcript stays, followed by the command that resumes it', async () => {
  const t = await repair(80);
  const before = fromPrompt(t);
  await quit(t);

  expect(fromPrompt(t)).toBe(`${before.slice(0, before.indexOf('────'))}To resume: harness --resume ID`);
});
