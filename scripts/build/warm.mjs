// V8 compiles a function when it is first called, and caches only what it has compiled. So the command is put through
// a short session in each front end, against a scripted model, and what that compiled is saved.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { call, startEndpoint } from '../../tests/support/endpoint/index.mjs';

/** Runs before the command. With `AS_TERMINAL`, it passes the pipes off as a terminal and leaves after one turn. */
const PRELUDE = `
process.on('exit', () => require('node:fs').writeFileSync(process.env.CACHE, require(process.argv[1]).createCachedData()));
if (process.env.AS_TERMINAL) {
  process.stdin.isTTY = process.stdout.isTTY = true;
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = (text, ...rest) => {
    if (text.includes('took ')) setImmediate(() => ['a', '\\x7f', '\\x04'].forEach((key) => process.stdin.emit('data', key)));
    return write(text, ...rest);
  };
}`;

export async function warm(dist) {
  const home = mkdtempSync(join(tmpdir(), 'harness-warm-'));
  const turn = [
    [call('Bash', { command: 'echo hello > note.txt' }), call('Read', { file_path: 'note.txt' })],
    'It says **hello**.',
  ];
  const model = await startEndpoint([...turn, ...turn]);
  try {
    writeFileSync(join(home, 'prelude.cjs'), PRELUDE);
    // Enough for the command to ask git how the repository stands.
    mkdirSync(join(home, '.git'));
    // Enough for it to read MCP servers, with none to start.
    writeFileSync(join(home, '.mcp.json'), '{}');
    writeFileSync(join(home, '.claude.json'), '{"mcpServers":{"off":{"command":"off","args":["a"],"disabled":true}}}');
    mkdirSync(join(home, '.claude/skills/a'), { recursive: true });
    writeFileSync(join(home, '.claude/skills/a/SKILL.md'), '---\ndescription: A skill\n---\nIts steps.\n');
    // Enough for it to read hooks, with none that is due.
    const hooks = { PreCompact: [{ matcher: 'auto|manual', hooks: [{ type: 'command', command: 'true' }] }] };
    writeFileSync(join(home, '.claude/settings.json'), JSON.stringify({ hooks }));
    for (const [flags, variables] of [
      [['-p'], {}],
      [[], { AS_TERMINAL: '1' }],
    ]) {
      const args = [
        '--require',
        './prelude.cjs',
        join(dist, 'main.js'),
        ...flags,
        'go',
        '--base-url',
        model.url,
        '--dangerously-skip-permissions',
      ];
      const env = { PATH: process.env.PATH, HOME: home, CACHE: join(dist, 'cli.cache'), ...variables };
      const running = promisify(execFile)(process.execPath, args, { cwd: home, env, timeout: 30_000 });
      if (!variables.AS_TERMINAL) running.child.stdin.end();
      await running;
    }
  } finally {
    model.close();
    rmSync(home, { recursive: true, force: true });
  }
}
