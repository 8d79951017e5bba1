import { expect, test } from 'vitest';
import { hurrying } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { BYPASS, KEY, project, UNMASKED } from '../support/project.ts';
import { bash, containing, drive, failure, session } from './drive.ts';

const resultsOf = async (...commands) => (await session({}, [commands.map((command) => bash(command))])).results;

test('both streams come back in order, with the status of a command that fails', async () => {
  expect(await resultsOf('echo 1; echo 2 >&2; echo 3', 'echo no; exit 3', 'kill -9 $$', 'echo "open', 'true')).toEqual([
    '1\n2\n3',
    { error: 'no\n[Exit code 3]' },
    { error: '[Killed by SIGKILL]' },
    failure('[Exit code 2]'),
    containing('no output'),
  ]);
});

test('a command can write to its streams by name', async () => {
  expect(await resultsOf('echo 1 > /dev/stdout; echo 2 > /dev/stderr; echo 3 | tee /dev/stderr')).toEqual([
    '1\n2\n3\n3',
  ]);
});

test('a command reaches the shell as it was written, however long', async () => {
  const results = await resultsOf(
    `cat <<'END'\nit's $HOME \\ ! \`x\`\nEND`,
    'echo a # comment',
    'exec 9>lock; echo b',
    'sleep 0 & wait; echo c',
    `wc -c <<'END' | tr -d ' '\n${'x'.repeat(140_000)}\nEND`,
  );
  expect(results).toEqual(["it's $HOME \\ ! `x`", 'a', 'b', 'c', '140001']);
});

test('the folder and exported variables carry over, even from a command that fails', async () => {
  const { p, results } = await session({ "it's here/x": '' }, [
    bash(`cd "it's here"; export A=1; false`),
    bash('echo "$PWD,$A"'),
    bash('(cd /); cd ..'),
  ]);
  expect(results).toEqual([
    { error: "[Exit code 1]\n[The shell is now in it's here]" },
    `${p.path("it's here")},1`,
    '[The shell is now in the project folder]',
  ]);
});

test('the folder carries over into a continued session', async () => {
  const { p } = await session({ 'sub/x': '' }, [bash('cd sub')]);
  expect((await drive(p, [bash('pwd')], { flags: [BYPASS, '--continue'] })).at(-1)).toBe(p.path('sub'));
});

test('once its folder is deleted the shell moves to the project, and runs nothing there unasked', async () => {
  const { p, results } = await session({ 'sub/x': '', keep: '' }, [
    bash('cd sub; rm -r ../sub'),
    bash('rm keep'),
    bash('pwd'),
  ]);
  expect(results.slice(1)).toEqual([failure('Not run'), p.cwd]);
  expect(p.exists('keep')).toBe(true);
});

test('a folder that can no longer be entered does not trap the shell', async () => {
  const { results } = await session({ 'sub/x': '' }, [
    bash('cd sub; chmod 0 .'),
    // Root can still enter it.
    bash('cd ..'),
    bash('chmod 700 sub; ls sub'),
  ]);
  expect(results[2]).toBe('x');
});

test('nothing waits for input, a terminal, an editor or a pager', async (t) => {
  need('git', t);
  const git = 'git -c user.name=a -c user.email=a@example.com';
  const results = await resultsOf(
    'cat; read x || echo closed',
    ': < /dev/tty',
    `git init -q; ${git} commit --allow-empty`,
  );
  expect(results).toEqual(['closed', failure('/dev/tty'), failure('empty commit message')]);
});

test("the user's own pager and editor are not used", async () => {
  const env = { PAGER: 'less', GIT_PAGER: 'less', EDITOR: 'vi' };
  const { results } = await session({}, [bash('echo $PAGER $GIT_PAGER $EDITOR')], { env });
  expect(results).toEqual(['cat cat false']);
});

test('a command that is given no timeout is stopped after two minutes', async () => {
  const { results } = await session({}, [bash('sleep 600')], { env: hurrying(120_000) });
  expect(results).toEqual([failure('Stopped after 120s')]);
});

test('on Windows a redirect to nul is refused, with what to write', async () => {
  const env = {
    NODE_OPTIONS: "--import=data:text/javascript,Object.defineProperty(process,'platform',{value:'win32'})",
  };
  const { p, results } = await session({}, [[bash('echo a > nul'), bash('echo a 2>NUL')]], { env });
  expect(results).toEqual([failure('/dev/null'), failure('/dev/null')]);
  expect([p.exists('nul'), p.exists('NUL')]).toEqual([false, false]);
});

test("commands get neither the providers' keys nor the project's .env", async () => {
  const env = { OPENAI_API_KEY: 'made-up-1', ANTHROPIC_API_KEY: 'made-up-2', COPY: KEY, MINE: 'kept' };
  const { results } = await session({ '.env': 'DATABASE_URL=production\n' }, [bash('env')], {
    env,
    flags: [BYPASS, ...UNMASKED],
  });
  expect(results[0]).toContain('MINE=kept');
  expect(results[0]).not.toMatch(new RegExp(`made-up|${KEY}|DATABASE_URL`));
});

test('colours and redraws are folded away', async () => {
  const results = await resultsOf(
    String.raw`printf '\033[31mred\033[0m\r\n'`,
    String.raw`printf '10%%\r50%%\r100%%\ndone\n'`,
    String.raw`printf 'a 1\nb 1\n\033[2A\033[2Ka 2\nb 2\n'`,
  );
  expect(results).toEqual(['red', '100%\ndone', 'a 2\nb 2']);
});

test('output is decoded across chunks, then as a legacy encoding, and binary output is labelled', async () => {
  const results = await resultsOf(
    String.raw`printf '\346\227'; sleep 0.05; printf '\245'`,
    String.raw`printf 'caf\351 cr\350me'`,
    'head -c 2048 /dev/zero',
  );
  expect(results).toEqual(['日', 'café crème', '[2 KB of binary output]']);
});

test('a flood of output costs little memory, and both of its ends are kept', async () => {
  const { p, results } = await session({}, [bash('echo first; yes é123456789 | head -n 50000000; echo last')], {
    env: { NODE_OPTIONS: '--max-old-space-size=128' },
  });
  expect(results[0]).toMatch(/^first\né123456789\n.*left out.*é123456789\nlast$/s);
  expect(results[0].length).toBeLessThan(16_384);
  const stored = p.read(/\/\S+\.txt/.exec(results[0])[0]);
  expect(stored.length).toBeLessThan(6_000_000);
  expect(stored.includes('of output were not kept')).toBe(true);
});

test('output reaches a program that embeds the agent while the command still runs', async () => {
  const { createSession } = await import('harness-code');
  const p = await project({ script: [bash('echo early; until [ -e seen ]; do sleep 0.01; done; echo late'), 'Done.'] });
  const agent = await createSession({ ...p.options, approve: () => true });
  agent.subscribe(({ type, text }) => type === 'output' && p.write('seen', text));
  await agent.prompt('go');
  await agent.close();
  expect(p.results()).toEqual(['early\nlate']);
});
