import { expect, test } from 'vitest';
import { pdf } from '../support/pdf.ts';
import { project } from '../support/project.ts';

const ROWS = 'one\ntwo\nthree\nfour\n';

/** Each attachment's text, by its label. */
const attachedIn = (p) =>
  Object.fromEntries(
    Array.from(
      p.model.requests[0].turns[0].text.matchAll(/kind="attachment">(.*)\n.*\n([^<]*)/g),
      ([, label, text]) => [label, text],
    ),
  );

test('a prompt under -p attaches what it mentions, however that is written', async () => {
  const whole = '1|x';
  const cases = [
    ['@a.txt#L2-3', 'a.txt#L2-3', '2|two\n3|three'],
    ['@a.txt#L3-L4,', 'a.txt#L3-L4', '3|three\n4|four'],
    ['@a.txt:1-2', 'a.txt:1-2', '1|one\n2|two'],
    ['@b.txt:1:7', 'b.txt:1:7', whole],
    ['@c.md#usage', 'c.md', whole],
    ['@my\\ notes.txt', 'my notes.txt', whole],
    ['@"my rows.txt"#L2-3', 'my rows.txt#L2-3', '2|two\n3|three'],
    ['@“9.15 PM.txt”', '9.15 PM.txt', whole],
    ['**@d.txt**', 'd.txt', whole],
    ['_@e.txt_', 'e.txt', whole],
    ['<@f.txt>', 'f.txt', whole],
    ['@g.txt—then', 'g.txt', whole],
    ['@app/[id].', 'app/[id]', 'page.tsx'],
    ['@issue#12', 'issue#12', whole],
    ['@bill.pdf#page=1', 'bill.pdf#page=1', '[Page 1 of 1]\nTotal: 12'],
  ];
  const names = [
    'b.txt',
    'c.md',
    'my notes.txt',
    '9.15\u202fPM.txt',
    'd.txt',
    'e.txt',
    'f.txt',
    'g.txt',
    'app/[id]/page.tsx',
    'issue#12',
    'piped.txt',
  ];
  const files = {
    ...Object.fromEntries(names.map((name) => [name, 'x\n'])),
    'a.txt': ROWS,
    'my rows.txt': ROWS,
    'bill.pdf': pdf(['Total: 12']),
  };
  const p = await project({ files, script: ['Done.'] });
  const prompt = `${cases.map(([typed]) => typed).join(' ')} @types/node @app/gone.ts`;
  const { status, stderr } = await p.run(['-p', prompt], { stdin: 'see @piped.txt' });

  expect(status).toBe(0);
  expect(attachedIn(p)).toEqual(
    Object.fromEntries(cases.map(([, label, text]) => [label, expect.stringContaining(text)])),
  );
  expect(attachedIn(p)['a.txt#L2-3']).not.toMatch(/one|four/);
  expect(stderr.match(/Not attached.*/g)).toEqual(['Not attached: there is no app/gone.ts.']);
});

test('a mention under -p that the gate refuses is not attached, and is named', async () => {
  const p = await project({ files: { '~/diary.txt': 'PRIVATE', 'a.txt': 'PRIVATE' }, script: ['Done.'] });
  const { stderr } = await p.run(['-p', '@~/diary.txt @a.txt', '--disallowedTools', 'Read(a.txt)']);
  expect(JSON.stringify(p.model.requests[0].turns)).not.toContain('PRIVATE');
  expect(stderr).toMatch(/diary\.txt.*a\.txt/s);
});
