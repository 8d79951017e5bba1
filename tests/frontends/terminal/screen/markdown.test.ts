import { expect, test } from 'vitest';
import { PALETTES } from '../../../../src/frontends/terminal/look/theme.ts';
import { KEYS } from '../../../support/terminal.ts';
import { answered, colourOf, find, idle, opened, transcript, unfinished } from './support.ts';

const drawn = async (text, cols) => transcript((await answered([text], { cols })).t);

test('prose is drawn without its markup, and wrapped under its markers', async () => {
  const text = `# Title
Some **bold**, *slanted*, ~~gone~~ and \`code\`; snake_case_name, 2 * 3 * 4, ~/home, <div> &amp; **中文：**好.

1. A first item that is long enough to need a second row
   - nested, see [the docs](https://example.com/a)
- [x] ticked
- [ ] open

> Quoted text that is long enough to need a second row
>
> - and a list

---`;
  const { t } = await answered([text], { cols: 44 });

  expect(transcript(t)).toMatchInlineSnapshot(`
    "› go

    Title
    Some bold, slanted, gone and code;
    snake_case_name, 2 * 3 * 4, ~/home, <div>
    &amp; 中文：好.

    1. A first item that is long enough to need
       a second row
       • nested, see the docs
         (https://example.com/a)
    • [x] ticked
    • [ ] open

    │ Quoted text that is long enough to need a
    │ second row
    │
    │ • and a list

    ────────────────────────────────────────

    took Ns"
  `);
  expect(find(t, 'bold').cell.isBold()).toBeTruthy();
  expect(find(t, 'slanted').cell.isItalic()).toBeTruthy();
});

const TABLE = `| Name | Count | State | Note |
|:--|--:|:-:|---|
| \`a\\|b\` | 7 | ✅ | A remark that is long enough to be wrapped in its cell |
| 中文名 | 1200 | no | one<br>two \`<br>\` |`;

test('a table keeps its columns in line, with wide characters and wrapped cells', async () => {
  expect(await drawn(TABLE, 56)).toMatchInlineSnapshot(`
    "› go

    Name   │ Count │ State │ Note
    ───────┼───────┼───────┼────────────────────────────────
    a|b    │     7 │  ✅   │ A remark that is long enough to
           │       │       │ be wrapped in its cell
    中文名 │  1200 │  no   │ one
           │       │       │ two <br>

    took Ns"
  `);
});

test('a table too wide for the screen becomes records', async () => {
  expect(await drawn(TABLE, 26)).toMatchInlineSnapshot(`
    "› go

    Name: a|b
    Count: 7
    State: ✅
    Note: A remark that is
    long enough to be wrapped
    in its cell

    Name: 中文名
    Count: 1200
    State: no
    Note: one
    two <br>

    took Ns"
  `);
});

test('code is highlighted, also inside a comment that spans lines', async () => {
  const { t } = await answered(['```ts\n/* first\n   return second */\nconst name = "text";\n```']);

  await expect
    .poll(() => ['return', 'const', '"text"'].map((text) => colourOf(t, text)), { timeout: 20_000 })
    .toEqual([PALETTES.dark.muted, PALETTES.dark.keyword, PALETTES.dark.good]);
});

test('every language that has a grammar is highlighted', async () => {
  const comments = {
    '// NAME': 'c cpp cs go java js json kt php rs swift ts',
    '# NAME': 'sh docker toml make py rb yml',
    '-- NAME': 'lua sql',
    '/* NAME */': 'css',
    '<!-- NAME -->': 'html',
    '+ NAME': 'diff',
  };
  const samples = Object.entries(comments).flatMap(([code, labels]) =>
    labels.split(' ').map((label) => ({ label, code: code.replace('NAME', `in ${label}.`) })),
  );
  const { t } = await answered([samples.map(({ label, code }) => `\`\`\`${label}\n${code}\n\`\`\``).join('\n')], {
    rows: 100,
  });

  await expect
    .poll(() => samples.filter(({ code }) => find(t, code).cell.isFgDefault()), { timeout: 20_000 })
    .toEqual([]);
});

test('code copied from the scrollback equals its source', async () => {
  const code = `def f(a):\n    """Use it so:\n    \`\`\`\n    f(1)\n    \`\`\`\n    """\n\n    return "${'<&> **x** '.repeat(12)}"\n${'#'.repeat(40)}\n| not a table`;

  expect(await drawn(`\`\`\`python\n${code}\n\`\`\``, 40)).toContain(`─── python\n${code}\n───\n`);
});

test('a line is shown before it ends, and code that is cut off is closed', async () => {
  const { t } = await opened({ script: [unfinished({ text: 'Here:\n```nonesuch\nhalf a li' })] });
  t.say('go');
  await t.sees('half a li');
  t.type(KEYS.escape);
  await t.sees('Interrupted');
  await idle(t);

  expect(transcript(t)).toMatchInlineSnapshot(`
    "› go

    Here:
    ─── nonesuch
    half a li
    ───

    ! Interrupted."
  `);
});
