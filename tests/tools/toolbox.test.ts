import { expect, test } from 'vitest';
import { call, project } from '../support/project.ts';
import { bash, containing, drive, failure, numbered, read, session } from './drive.ts';

const search = (query) => call('ToolSearch', { query });
const storedPath = (text) => /Grep it in (.+)\]/.exec(text)[1];

test('bad input is answered with the fault and the fields, and the session goes on', async () => {
  const { results } = await session({}, [
    [
      call('Read', { path: 'a' }),
      call('Read', { file_path: 'a', limit: 0 }),
      call('Write', { file_path: 'a', content: { a: 1 } }),
      call('Bash', { command: '' }),
      call('Bash', { command: 'echo \0' }),
      call('Grep', { pattern: 'a', output_mode: 'lines' }),
      call('Raed', {}),
    ],
  ]);
  expect(results).toEqual([
    failure(
      'file_path is required. Its fields are { file_path: string, offset?: integer, limit?: integer, pages?: string }.',
    ),
    failure('limit must be at least 1'),
    failure('content must be a string'),
    failure('command must not be empty'),
    failure('NUL'),
    failure('must be one of files_with_matches, content, count'),
    failure('Did you mean Read?'),
  ]);
});

test('numbers written as strings, nulls and extra fields are read as they were meant', async () => {
  const { results } = await session({ a: numbered(2) }, [
    [read('a', { offset: '2', limit: null }), bash('echo 1', { run_in_background: 'false', description: 'Say 1' })],
  ]);
  expect(results).toEqual(['2|line 2', '1']);
});

test('ToolSearch gives schemas by name or keyword, and the index when nothing matches', async () => {
  const { p, results } = await session({}, [[search('select:TaskStop,TaskOutput'), search('jupyter'), search('zzz')]]);
  const found = (text) => text.split('\n').map((line) => JSON.parse(line));
  expect(found(results[0]).map(({ name }) => name)).toEqual(['TaskOutput', 'TaskStop']);
  expect(found(results[1])).toMatchObject([{ name: 'NotebookEdit', input: { required: ['notebook_path'] } }]);
  expect(results[2]).toMatch(/^No tool matches.*NotebookEdit/s);
  expect(p.model.requests[1].tools).toEqual(p.model.requests[0].tools);
});

test('ToolSearch answers a miss with names alone, however many small words fit', async () => {
  const queries = ['send a fax to the office', 'run a database query', 'select:Task', 'select:TaskStop,Read,Fax'];
  const { results } = await session({}, [queries.map(search)]);
  for (const miss of results.slice(0, 3)) expect(miss).toMatch(/^No tool matches.*\n.*: \w+(?:, \w+)+$/);
  expect(results[3]).toMatch(/^\{"name":"TaskStop".*\nYou have Read already.*\nNo tool matches Fax\.$/);
});

test('CallTool runs a deferred tool, and checks the input against that tool', async () => {
  const patch = (name) => ({ patch: `*** Begin Patch\n*** Add File: ${name}\n+x\n*** End Patch` });
  const { results } = await session({}, [
    [
      call('CallTool', { name: 'ApplyPatch', input: patch('a') }),
      call('CallTool', { name: 'ApplyPatch', input: JSON.stringify(patch('b')) }),
      call('CallTool', { name: 'TaskStop' }),
      call('CallTool', { name: 'CallTool', input: { name: 'Read' } }),
      call('CallTool', {}),
    ],
  ]);
  expect(results).toEqual([
    'Created a.',
    'Created b.',
    failure('Invalid input for TaskStop: task_id is required'),
    failure('must name another tool'),
    failure('name is required'),
  ]);
});

test('CallTool is no way around the gate', async () => {
  const p = await project({ script: [call('CallTool', { name: 'Bash', input: { command: 'touch a' } }), 'Done.'] });
  await p.run(['-p', 'go']);
  expect([p.results(), p.exists('a')]).toEqual([[containing('Refused: Bash')], false]);
});

test.each([
  ['claude-sonnet-5-5', 'Edit'],
  ['gpt-5', 'ApplyPatch'],
])('%s is offered %s as its one editing tool', async (model, tool) => {
  const p = await project({ model });
  await drive(p, []);
  expect(p.model.requests[0].tools.filter((name) => /Edit|Patch/.test(name))).toEqual([tool]);
});

test('long output is stored, and the rest can be paged and filtered without approval', async () => {
  const p = await project();
  const [result, page, found] = await drive(
    p,
    [
      bash('seq 20000; exit 1'),
      ({ result }) => [
        read(storedPath(result), { offset: Number(/from line (\d+)/.exec(result)[1]), limit: 1 }),
        call('Grep', { pattern: '^12345$', path: storedPath(result), output_mode: 'content' }),
      ],
    ],
    { flags: ['--allowedTools', 'Bash'] },
  );
  expect(result.error).toMatch(/^1\n2\n.*\n20000\n\[Exit code 1\]$/s);
  expect(result.error.length).toBeLessThan(16_384);
  const next = Number(/(\d+)\n\[\d+ KB left out/.exec(result.error)[1]) + 1;
  expect([page.split('\n')[0], found]).toEqual([`${next}|${next}`, '12345:12345']);
});

test('output is whole up to the limit; beyond it, it is cut between characters and stored once', async () => {
  const { p, results } = await session({ fits: 'x'.repeat(16_384), long: '😀'.repeat(9000) }, [
    [bash('cat fits'), bash('cat long'), bash('cat ./long')],
  ]);
  expect(results[0]).toBe(p.read('fits'));
  expect(results[1]).toMatch(/^😀+\n\[.*\]\n😀+$/u);
  expect(storedPath(results[2])).toBe(storedPath(results[1]));
  expect(p.read(storedPath(results[1]))).toBe(p.read('long'));
});
