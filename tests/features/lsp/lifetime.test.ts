import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PLUGINS } from '../../../src/plugin/services/plugins.ts';
import { need } from '../../support/programs.ts';
import { BYPASS, isRunning, project } from '../../support/project.ts';
import { readyTerminal } from '../../support/terminal.ts';
import { edit, lsp, toyEntry, toyServer } from './support.ts';

const hover = (symbol = 'fine') => lsp('hover', 'a.toy', { line: 1, symbol });
const USER = '~/.harness-code/config.json';

const toyProject = (onHover, script, entry = {}) =>
  project({
    files: {
      'a.toy': 'fine crash hang noise\n',
      'server.cjs': toyServer(onHover),
      [USER]: { lspServers: { toy: toyEntry(entry) } },
    },
    script: [...script, 'Done.'],
  });

const WRITES = "try { fs.writeFileSync('mark', ''); return 'wrote'; } catch { return 'could not write'; }";

test('a server does not start unapproved, and an edit starts none', async () => {
  const p = await toyProject(WRITES, [hover(), ...edit('a.toy', 'noise', 'x')]);
  await p.run(['-p', 'look', '--allowedTools', 'Edit']);

  expect(p.results()[0]).toMatch(/^Refused.*toy server, which may run the project's code/);
  expect(p.exists('mark')).toBe(false);
});

test.for([
  ['--permission-mode', 'acceptEdits'],
  ['--permission-mode', 'plan', '--allowedTools', 'LSP(toy)'],
])('with %s %s it runs in the sandbox and cannot change the project', async (flags, context) => {
  need('bwrap', context);
  const p = await toyProject(WRITES, [hover()]);
  await p.run(['-p', 'look', ...flags]);

  expect(p.results()).toEqual(['could not write']);
});

test('plan mode starts none without a sandbox, whatever is allowed', async () => {
  const p = await toyProject(WRITES, [hover()]);
  await p.run(['-p', 'look', '--permission-mode', 'plan', '--sandbox', 'off', '--allowedTools', 'LSP']);

  expect(p.results()[0]).toMatch(/^Refused.*no sandbox/);
});

test("a project's own servers wait for trust", async () => {
  const p = await toyProject("return 'hello';", [hover(), 'Done.', hover()]);
  p.write(USER, {});
  p.write('.harness-code/config.json', { lspServers: { toy: toyEntry() } });
  await p.run(['-p', 'look', BYPASS]);
  expect(p.results()[0]).toMatch(/^No language server handles \.toy/);
  await p.run(['-p', 'look', BYPASS, '--trust']);
  expect(p.results()).toEqual(['hello']);
});

test('a crash, a hang and noise are survived, three times', async () => {
  const misbehave = `const { character } = params.position;
    if (character === 5) { console.error('out of cheese'); process.exit(3); }
    if (character === 16) process.stdout.write('hello\\r\\n\\r\\n');
    return character === 0 ? 'fine' : undefined;`;
  const p = await toyProject(misbehave, ['crash', 'fine', 'hang', 'noise', 'fine'].map(hover), {
    requestTimeout: 1500,
  });
  const { status } = await p.run(['-p', 'look', BYPASS]);

  expect([status, ...p.results()]).toEqual([
    0,
    'The toy language server exited with status 3 (out of cheese).',
    'fine',
    expect.stringContaining('gave no answer'),
    expect.stringContaining('not the protocol'),
    expect.stringContaining('/lsp restart'),
  ]);
});

test('an edit goes through when the server says nothing, and the server ends with the session', async () => {
  const stubborn = "setInterval(() => {}, 1000); process.on('SIGTERM', () => {}); return String(process.pid);";
  const p = await toyProject(stubborn, [hover(), ...edit('a.toy', 'noise', 'x')]);
  await p.run(['-p', 'look', BYPASS]);

  expect(p.read('a.toy')).toBe('fine crash hang x\n');
  expect(p.results()[0]).toMatch(/^\d+$/);
  expect(isRunning(Number(p.results()[0]))).toBe(false);
});

test("a plugin's server is asked about once, and shared with child sessions", async () => {
  const { runAgent } = await import('../../../dist/library/index.js');
  const p = await project({
    files: {
      'a.toy': 'fine\n',
      '~/.harness-code/plugin/server.cjs': toyServer(
        "return 'call ' + (globalThis.calls = (globalThis.calls ?? 0) + 1);",
      ),
    },
    script: [hover(), 'Child done.', hover(), 'Done.'],
  });
  const variables = { CLAUDE_PLUGIN_ROOT: p.path('~/.harness-code/plugin') };
  const lspServers = { toy: toyEntry({ args: [`\${CLAUDE_PLUGIN_ROOT}/server.cjs`] }) };
  const plugins = {
    name: 'test-plugins',
    load(context) {
      if (context.depth > 0) return undefined;
      const empty = { skills: [], commands: [], agents: [], hooks: [], mcpServers: {} };
      context.provide(PLUGINS, { list: async () => [{ ...empty, name: 'toys', variables, lspServers }] });
      return { beforeTurn: async () => void (await context.spawn({ prompt: 'look' })) };
    },
  };
  const reasons = [];
  await runAgent('look', { ...p.options, extensions: [plugins], approve: ({ reason }) => reasons.push(reason) > 0 });

  expect(p.results()).toEqual(['call 2']);
  expect(reasons).toEqual([expect.stringContaining('the toy server')]);
});

test('what is missing or broken is named, with what to do', async () => {
  const p = await project({
    files: {
      'go.mod': 'module a\n',
      'a.go': 'package a\n',
      [USER]: {
        lspServers: { go: { env: { PATH: '/nowhere' } }, rust: false, odd: { command: 7, extensionToLanguage: {} } },
      },
    },
    script: [lsp('symbols', 'a.go'), 'Done.'],
  });
  await p.run(['-p', 'look']);
  const [result] = p.results();
  const [status, doctor] = await Promise.all([p.run(['lsp']), p.run(['doctor'])]);

  for (const text of [result, status.stdout, doctor.stdout]) expect(text).toContain('go install golang.org');
  for (const text of [status.stdout, doctor.stdout]) expect(text).toMatch(/odd.*command/);
  expect(status.stdout).not.toContain('rust');
});

test('the terminal asks once, /lsp shows the server, and /reload stops one that has changed', async () => {
  const p = await toyProject("return 'hello';", [hover(), hover()]);
  const t = await readyTerminal(p);
  t.say('look');
  await t.sees(/\$ \S*node server\.cjs/);
  await t.sees('Waiting for your answer');
  t.type('y');
  await t.sees('Done.');
  t.say('/lsp');
  await t.sees(/toy.*Running in/);
  p.write(USER, { lspServers: { toy: toyEntry({ extensionToLanguage: { '.game': 'toy' } }) } });
  t.say('/reload');
  await t.sees('Reloaded.');
  t.say('/lsp');
  await t.sees(/Starts on first use\s+\(\.game/);
  t.say('/lsp restart');
  await t.sees('are stopped');
});

test("without a sandbox, a project's own program needs a rule with its path", async () => {
  const program = '.venv/bin/pyright-langserver';
  const look = [lsp('hover', 'a.py', { line: 1, symbol: 'fine' }), 'Done.'];
  const p = await project({
    files: { 'a.py': 'fine\n', [program]: `#!/usr/bin/env node${toyServer(WRITES)}` },
    script: [...look, ...look],
  });
  chmodSync(p.path(program), 0o755);
  const allowing = (rule) => p.run(['-p', 'look', '--sandbox', 'off', '--allowedTools', rule]);

  await allowing('LSP');
  expect([p.results()[0], p.exists('mark')]).toEqual([expect.stringContaining("project's own program"), false]);
  await allowing(`LSP(python:${p.path(program)})`);
  expect(p.results()).toEqual(['wrote']);
});
