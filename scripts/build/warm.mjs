// Puts the command through a short session in each front end, against a scripted model. Chunks that are needed at the
// same stage then share a script. V8 compiles a function when it is first called, and what it has compiled is kept.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { call, startEndpoint } from '../../tests/support/endpoint/index.mjs';

/** Runs before the command. With `LEAVES_AT`, it passes the pipes off as a terminal, and leaves once that is drawn. */
const PRELUDE = `
process.on('exit', () => {
  const { writeFileSync } = require('node:fs');
  const { scripts, loaded } = require(process.argv[1]);
  writeFileSync('../loaded.json', JSON.stringify(Object.keys(loaded)));
  for (const [name, script] of scripts) if (!/^\\d/.test(name)) writeFileSync('../compiled/' + name, script.createCachedData());
});
if (process.env.LEAVES_AT) {
  process.stdin.isTTY = process.stdout.isTTY = true;
  const write = process.stdout.write.bind(process.stdout);
  const leave = () => ['a', '\\x7f', '\\x04'].forEach((key) => process.stdin.emit('data', key));
  process.stdout.write = (text, ...rest) => {
    if (text.includes(process.env.LEAVES_AT)) setImmediate(leave);
    return write(text, ...rest);
  };
}`;

const CALLS = [
  call('Bash', { command: 'echo hello > note.txt; cat note.txt' }),
  call('Read', { file_path: 'note.txt' }),
];
const ANSWER = 'It says **hello**.';
const PRINT = { args: ['-p', 'go'] };
const TERMINAL = { args: ['go'], env: { LEAVES_AT: 'took ' } };

/** Enough for the command to read skills, hooks and MCP servers, with none to start. */
const SET_UP = {
  '.mcp.json': '{}',
  '../.claude.json': '{"mcpServers":{"off":{"command":"off","args":["a"],"disabled":true}}}',
  '../.claude/skills/a/SKILL.md': '---\ndescription: A skill\n---\nIts steps.\n',
  '../.claude/settings.json':
    '{"hooks":{"PreCompact":[{"matcher":"auto|manual","hooks":[{"type":"command","command":"true"}]}]}}',
  'AGENTS.md': 'Be brief.\n',
};

/** Each gives its name to the chunks that no earlier one has loaded. */
const STAGES = {
  'start.js': { ...PRINT, script: [ANSWER] },
  'terminal.js': { args: [], env: { LEAVES_AT: 'sonnet' } },
  'set-up.js': { ...PRINT, script: [ANSWER], files: SET_UP },
  'tools.js': { ...PRINT, script: [CALLS, ANSWER] },
  'conversation.js': { ...TERMINAL, script: [CALLS, ANSWER] },
};

/** Gives the chunks that were loaded, and the compiled form of each shared script. */
async function run(dist, { args, env, script = [], files = {} }) {
  const home = mkdtempSync(join(tmpdir(), 'harness-warm-'));
  const cwd = join(home, 'project');
  const model = await startEndpoint(script);
  try {
    // With a .git, the command asks git how the repository stands.
    for (const [name, text] of Object.entries({ '../prelude.cjs': PRELUDE, '.git/config': '', ...files })) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), text);
    }
    mkdirSync(join(home, 'compiled'));
    const flags = ['--base-url', model.url, '--model', 'claude-sonnet-5-5', '--dangerously-skip-permissions'];
    const running = promisify(execFile)(
      process.execPath,
      ['--require', '../prelude.cjs', join(dist, 'main.js'), ...args, ...flags],
      { cwd, env: { PATH: process.env.PATH, HOME: home, ...env }, timeout: 30_000 },
    );
    if (!env) running.child.stdin.end();
    await running;
    return {
      loaded: JSON.parse(readFileSync(join(home, 'loaded.json'), 'utf8')),
      compiled: readdirSync(join(home, 'compiled')).map((name) => [name, readFileSync(join(home, 'compiled', name))]),
    };
  } finally {
    model.close();
    rmSync(home, { recursive: true, force: true });
  }
}

export async function warm(dist, pack) {
  const path = join(dist, 'cli.pack');
  const runs = await Promise.all(Object.values(STAGES).map((stage) => run(dist, stage)));
  for (const [at, name] of Object.keys(STAGES).entries()) for (const id of runs[at].loaded) pack.groups[id] ??= name;
  // The second starts from what the first has compiled, and adds to it.
  for (const frontEnd of [PRINT, TERMINAL]) {
    pack.write(path);
    const { compiled } = await run(dist, { ...frontEnd, script: [CALLS, ANSWER], files: SET_UP });
    for (const [name, bytes] of compiled) pack.compiled.set(name, bytes);
  }
  pack.write(path);
}
