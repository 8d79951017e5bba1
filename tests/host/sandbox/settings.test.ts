// What `sandbox` settings restrict, in Claude Code's words.
import { beforeEach, expect, test } from 'vitest';
import { BYPASS, call } from '../../support/project.ts';
import { ACCEPT, bash, needSandbox, scratchProject, take, takeAsking, unseen } from './support.ts';

beforeEach((context) => needSandbox(context));

const withSandbox = (sandbox, files) => scratchProject({ files: { '~/.claude/settings.json': { sandbox }, ...files } });

test.each([
  ['acceptEdits', ACCEPT],
  ['an allow rule', ['--allowedTools', 'Bash']],
  ['a bypass', [BYPASS]],
])('denyRead, denyWrite and allowWrite bind under %s', async (_, args) => {
  const filesystem = {
    denyRead: ['~/notes', '**/*.hush'],
    allowRead: ['~/notes/open'],
    denyWrite: ['golden', 'absent.txt'],
    allowWrite: ['~/cache'],
  };
  const files = {
    '~/notes/a': 'private',
    '~/notes/open': 'public',
    'deep/a.hush': 'private',
    'golden/a': 'kept',
    '~/cache/a': '',
  };
  const p = await withSandbox({ filesystem }, files);
  const script = 'cat ~/notes/a ~/notes/open deep/a.hush; echo x | tee golden/a absent.txt ~/cache/a ~/other free';
  const [result] = await take(p, [unseen(script)], { args });
  expect([result.includes('private'), result.includes('public')]).toEqual([false, true]);
  expect([p.read('golden/a'), p.read('~/cache/a')]).toEqual(['kept', 'x\n']);
  expect(['absent.txt', '~/other', 'free'].map(p.exists)).toEqual([false, false, true]);
});

test.each([
  ['asks to leave the sandbox', { dangerouslyDisableSandbox: true }, [BYPASS]],
  ['has no sandbox', {}, [BYPASS, '--sandbox', 'off']],
])('under such a limit, a command that %s needs a person even in a bypass', async (_, input, args) => {
  const p = await withSandbox({ filesystem: { denyRead: ['~/notes'] } }, { '~/notes': 'private' });
  expect(await take(p, [bash(unseen('cat ~/notes'), input)], { args })).toEqual([
    expect.stringMatching(/^Refused.*sandbox/),
  ]);
});

test('approving a read does not lift denyRead', async () => {
  const p = await withSandbox({ filesystem: { denyRead: ['~/notes'] } }, { '~/notes/a': 'private' });
  expect((await takeAsking(p, ['cat ~/notes/a'], true)).results[0]).toContain('No such file');
});

test('with autoAllowBashIfSandboxed off, a command asks and stays confined', async () => {
  const p = await withSandbox({ enabled: true, autoAllowBashIfSandboxed: false });
  const { asked } = await takeAsking(p, [unseen('touch made ~/escaped')], true);
  expect([asked.length, p.exists('made'), p.exists('~/escaped')]).toEqual([1, true, false]);
});

test('what is kept from commands, the file tools do not hand over or write unasked', async () => {
  const filesystem = { denyRead: ['private', '**/*.hush'], allowRead: ['./private/open'], denyWrite: ['golden'] };
  const files = { 'private/a': 'word one', 'a.hush': 'word two', 'private/open': 'word three' };
  const p = await scratchProject({ settings: { sandbox: { filesystem } }, files });
  const steps = [
    call('Read', { file_path: 'private/a' }),
    call('Grep', { pattern: 'word', output_mode: 'content' }),
    call('Write', { file_path: 'golden/new', content: '' }),
  ];
  const results = await take(p, steps);
  expect(results.join()).not.toMatch(/word (?:one|two)/);
  expect([results[0], p.exists('golden/new')]).toEqual([expect.stringContaining('denyRead lists it'), false]);
});

test('an excluded command takes no other out of the sandbox with it', async () => {
  const sandbox = { excludedCommands: ['touch'], filesystem: { denyRead: ['private'], denyWrite: ['golden'] } };
  const p = await withSandbox(sandbox, { private: 'PRIVATE', golden: 'kept' });
  const results = await take(p, ['touch a && cat private', 'touch b && echo > golden']);
  expect([results.join().includes('PRIVATE'), p.read('golden')]).toEqual([false, 'kept']);
});
