import { execFileSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { container, farProject } from '../../support/hosts.ts';
import { need } from '../../support/programs.ts';
import { BYPASS, call } from '../../support/project.ts';

const FILES = {
  '.gitignore': 'built/\n*.log\n!kept.log\n',
  '.ignore': 'skipped.txt\n',
  'built/out.js': 'needle\n',
  'kept.log': 'needle\n',
  'skipped.txt': 'needle\n',
  'secret.pem': 'needle\n',
  'src/lost.log': 'needle\n',
  'src/.gitignore': '/local.ts\n',
  'src/local.ts': 'needle\n',
  'src/a.ts': 'one\nneedle 12\nthree\nfour\nfive\nNeedle [x]\n',
  'src/a/b.py': 'a needle\r\nÉcole_1\r\n',
  'src/long.txt': `needle ${'x'.repeat(600)}\n`,
  'data.bin': 'needle\0',
  '-rf': 'needle\n',
  '(odd) \'$(touch hit)\' "*":1:ü.txt': 'needle\n',
  '~/outside/file': 'needle\n',
};
const content = (pattern, more) => ['Grep', { pattern, output_mode: 'content', ...more }];
const SEARCHES = [
  ['Glob', { pattern: '**' }],
  ['Glob', { pattern: 'built/*' }],
  ['Grep', { pattern: 'needle' }],
  ['Grep', { pattern: 'needle', output_mode: 'count', '-i': true, path: 'src' }],
  ['Grep', { pattern: 'needle', glob: '*.{ts,py}' }],
  ['Grep', { pattern: 'needle', glob: 'src/**/*.{py,txt} !**/a/**' }],
  ['Grep', { pattern: 'needle', type: 'py' }],
  content('needle$'),
  content('needle', { head_limit: 2, offset: 3, '-n': false }),
  content('(?i)needle', { '-C': 1, path: 'src' }),
  content('\\s\\d+|[\\[\\]-]|^(?:É)\\w+', { '-o': true }),
  content('thr.*?e\\b', { path: 'src/a.ts' }),
];
const DENY = ['--disallowedTools', 'Read(**/*.pem)'];

async function projectOn(box, calls, context) {
  const p = await farProject(box, { files: FILES, script: [...calls.map((one) => call(...one)), 'Done.'] });
  symlinkSync(p.path('~/outside'), p.path('linked'));
  symlinkSync(p.path('~/outside/file'), p.path('link'));
  execFileSync(need('git', context), ['init', '-q'], { cwd: p.cwd, env: p.cleanEnv });
  return p;
}

/** Puts a script in the place of a program that the box was made without. */
const standIn = (box, name, text) =>
  writeFileSync(join(box.project, '../tools', name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });

test('without ripgrep, git or grep -P, a search gives what it gives with them', async (context) => {
  const resultsWithout = async (...without) => {
    const box = await container(context, { without });
    if (without.includes('grep')) standIn(box, 'grep', `[ "$1" = -P ] && exit 2; exec ${need('grep', context)} "$@"`);
    const p = await projectOn(box, SEARCHES, context);
    await p.run(['-p', 'go', ...DENY]);
    return p.results();
  };
  const [expected, ...others] = await Promise.all([
    resultsWithout(),
    resultsWithout('rg'),
    resultsWithout('rg', 'git', 'grep'),
  ]);
  expect(expected[2]).toBe(`${Object.keys(FILES).at(-2)}\n-rf\nkept.log\nsrc/a/b.py\nsrc/a.ts\nsrc/long.txt`);
  for (const results of others) expect(results).toEqual(expected);
});

test('what only ripgrep can do is refused by name, and denied files stay out of commands', async (context) => {
  const calls = [
    content('a\\nb', { multiline: true }),
    content('a', { type: 'zig' }),
    content('(a'),
    ['Bash', { command: 'grep -r needle .' }],
  ];
  const p = await projectOn(await container(context, { without: ['rg', 'bwrap'] }), calls, context);
  await p.run(['-p', 'go', ...DENY]);
  expect(p.results()).toEqual([
    expect.stringContaining('A multiline search needs ripgrep'),
    expect.stringContaining('The file type "zig" needs ripgrep'),
    expect.stringMatching(/^grep failed: .*parenthes/),
    expect.stringMatching(/^Refused/),
  ]);
});

test('a command that could show denied files does not run when looking for them fails', async (context) => {
  const box = await container(context, { without: ['rg', 'find', 'bwrap'] });
  standIn(box, 'find', 'exit 1');
  const p = await projectOn(box, [['Bash', { command: 'grep -r needle .' }]], context);
  await p.run(['-p', 'go', BYPASS, ...DENY]);
  expect(p.results()).toEqual([expect.stringContaining('Not run: Read rules hide files')]);
});
