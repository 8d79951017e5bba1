import { expect, test } from 'vitest';
import { BYPASS, call } from '../../support/project.ts';
import { edit, lsp, withServers } from './support.ts';

const TYPESCRIPT = {
  'tsconfig.json': { compilerOptions: { strict: true } },
  'src/maths é#.ts':
    '\uFEFF/** Sums two. */\r\nexport function add(a: number, b: number) {\r\n  return a + b;\r\n}\r\n',
  'src/main.ts': "import { add } from './maths é#';\nexport const face = '😀😀', total = add(1, 2);\n",
};
const MATHS = 'src/maths é#.ts';

test('TypeScript answers by a name, by a column, and to the fields of Claude Code', async () => {
  const p = await withServers({
    files: TYPESCRIPT,
    script: [
      lsp('goToDefinition', 'src/main.ts', { line: 2, symbol: 'add' }),
      call('LSP', { operation: 'findReferences', filePath: MATHS, line: 2, character: 17 }),
      lsp('hover', MATHS, { line: 1, symbol: 'add()' }),
      lsp('symbols', MATHS),
      call('LSP', { operation: 'workspaceSymbol', query: 'total' }),
      lsp('incomingCalls', MATHS, { symbol: 'add' }),
      lsp('diagnostics', 'src/main.ts'),
      lsp('hover', 'src/main.ts', { line: 2, symbol: 'sub' }),
      'Done.',
    ],
  });
  await p.run(['-p', 'look', '--allowedTools', 'LSP(typescript)']);

  expect(p.results()).toEqual([
    `${MATHS}:2:17: export function add(a: number, b: number) {`,
    expect.stringContaining("src/main.ts:2:37: export const face = '😀😀', total = add(1, 2);"),
    expect.stringMatching(/add\(a: number, b: number\): number.*Sums two/s),
    '2: function add',
    expect.stringMatching(/^src\/main.ts:2:29: \w+ total$/),
    expect.stringContaining('src/main.ts'),
    'No errors or warnings.',
    'sub is nowhere in this file.',
  ]);
});

test.each([
  {
    way: 'pulled',
    files: {
      'tsconfig.json': {},
      'lib.ts': 'export const one = 1;\nexport const old: string = 0;\n',
      'use.ts': "import { one } from './lib';\none;\n",
    },
    names: ['lib.ts', 'use.ts'],
    changes: [
      ['export const one = 1;', '\n\nexport const one: boolean = 1;'],
      ['one: boolean', 'two'],
    ],
  },
  {
    way: 'pushed',
    files: { 'pyproject.toml': '', 'lib.py': 'one = 1\nold: str = 0\n', 'use.py': 'from lib import one\nprint(one)\n' },
    names: ['lib.py', 'use.py'],
    changes: [
      ['one = 1', '\n\none: bool = 1'],
      ['one: bool', 'two'],
    ],
  },
])(
  'an edit is told its new errors and no old ones, when they are $way',
  async ({ files, names: [lib, use], changes }) => {
    const p = await withServers({
      files,
      script: [
        lsp('diagnostics', lib),
        lsp('diagnostics', use),
        ...changes.flatMap(([from, to]) => edit(lib, from, to)),
        'Done.',
      ],
    });
    await p.run(['-p', 'edit', BYPASS]);

    const [old, clean, , first, , second] = p.results();
    const placesIn = (result) => result.match(/^\S+:\d+(?=:\d+: error)/gm);
    expect([placesIn(old), clean]).toEqual([[`${lib}:2`], 'No errors or warnings.']);
    expect([placesIn(first), placesIn(second)]).toEqual([[`${lib}:3`], [`${use}:1`]]);
  },
);

test.each([
  ['ts', 'tsconfig.json', 'export const one = 1;\n', "import { one } from './lib';"],
  ['py', 'pyrightconfig.json', 'one = 1\n', 'from lib import one'],
])('what a command does to .%s files is seen, in a project below the top', async (type, marker, source, use) => {
  const lib = `app/lib.${type}`;
  const references = lsp('references', lib, { symbol: 'one' });
  const p = await withServers({
    files: { [`app/${marker}`]: {}, [lib]: source, [`app/gone.${type}`]: use, 'moved.txt': `\n${source}` },
    script: [
      references,
      call('Bash', { command: `mv app/gone.${type} app/new.${type}; cp moved.txt ${lib}` }),
      references,
      'Done.',
    ],
  });
  await p.run(['-p', 'look', BYPASS]);

  const [before, , after] = p.results().map((result) => result.match(/^app\S+?:\d+/gm));
  expect(before).toEqual([`app/gone.${type}:1`, `${lib}:1`]);
  expect(after).toEqual([`${lib}:2`, `app/new.${type}:1`]);
});

test('results are bounded, and leave out what a rule hides', async () => {
  const p = await withServers({
    files: {
      'tsconfig.json': {},
      'secret.ts': "import { one } from './lib';\nexport const key = 'hunter2';\none;\n",
      'lib.ts': `import { key } from './secret';\nexport const one = 1;\n${'one;\n'.repeat(199)}`,
    },
    script: [
      lsp('references', 'lib.ts', { line: 2, symbol: 'one' }),
      lsp('hover', 'lib.ts', { line: 1, symbol: 'key' }),
      lsp('workspaceSymbol', 'lib.ts', { query: 'key' }),
      lsp('symbols', 'secret.ts'),
      'Done.',
    ],
  });
  await p.run(['-p', 'look', BYPASS, '--disallowedTools', 'Read(secret.ts)']);

  const results = p.results();
  expect(results[0]).toMatch(/\[50 more are left out.\]$/);
  expect(results.slice(0, 3).join()).not.toMatch(/secret\.ts|hunter2/);
  expect(results[3]).toMatch(/^Refused/);
});
