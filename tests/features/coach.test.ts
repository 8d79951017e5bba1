import { expect, test } from 'vitest';
import { call, project } from '../support/project.ts';

const LINES = 'one\ntwo\nthree\nfour\nfive\n';

async function small(
  script,
  { files = { 'docs/a.txt': LINES }, prompt = 'go', model = { contextWindow: 8192 }, permissions } = {},
) {
  const p = await project({ script, files, provider: 'openai', model: 'tiny' });
  const settings = JSON.stringify({ models: { tiny: model }, permissions });
  const { stdout } = await p.run(['-p', prompt, '--settings', settings, '--permission-mode', 'acceptEdits']);
  return {
    ...p,
    stdout,
    told: (at) =>
      p.model.requests
        .at(at)
        .turns.map(({ text }) => text)
        .join('\n'),
  };
}

const edit = call('Edit', { file_path: 'docs/a.txt', old_string: 'two', new_string: '2' });

test('a small window gets a request of under half the size', async () => {
  const [lean, full] = [await small(['ok']), await small(['ok'], { model: { contextWindow: 8192, lean: false } })];
  const sizeOf = ({ model }) => JSON.stringify(model.requests[0].body).length;
  expect(sizeOf(lean)).toBeLessThan(sizeOf(full) / 2);
  expect(lean.told(0)).toContain("The project's files: docs/a.txt");
  expect(full.told(0)).not.toContain('docs/a.txt');
});

test('one result takes no more than about a quarter of a small window', async () => {
  const script = [[call('Read', { file_path: 'long' }), call('Bash', { command: 'cat long' })], 'ok'];
  const p = await small(script, {
    prompt: 'What is there?',
    files: { long: 'some words\n'.repeat(3000) },
    model: { contextWindow: 12_000 },
  });
  expect(p.results().map((text) => text.length > 8000 && text.length < 12_200)).toEqual([true, true]);
});

test('a short file that the prompt names comes with it, and can be edited at once', async () => {
  const p = await small([edit, 'ok'], { prompt: 'Change a.txt, please.' });
  expect(p.told(0)).toContain('one\ntwo');
  expect(p.read('docs/a.txt')).toContain('\n2\n');
});

test('a name with no dot counts as a file only with its capital', async () => {
  const p = await small(['ok'], { files: { Makefile: 'SHOWN', test: 'UNASKED' }, prompt: 'Add a test to Makefile.' });
  expect([/SHOWN/.test(p.told(0)), /UNASKED/.test(p.told(0))]).toEqual([true, false]);
});

test('a denied file is neither listed nor shown', async () => {
  const p = await small(['ok'], {
    files: { 'key.txt': 'HIDDEN', b: '' },
    prompt: 'See key.txt',
    permissions: { deny: ['Read(key.txt)'] },
  });
  expect(p.told(0)).toContain("The project's files: b\n");
  expect(p.told(0)).not.toContain('HIDDEN');
});

test('an edit that misses in an unread file is answered with the file', async () => {
  const miss = call('Edit', { file_path: 'docs/a.txt', old_string: 'too', new_string: '2' });
  const p = await small([miss, edit, 'ok']);
  expect(p.told(1)).toContain('one\ntwo');
  expect(p.read('docs/a.txt')).toContain('\n2\n');
});

test('a fragment is written over a whole file only when the model insists', async () => {
  const write = call('Write', { file_path: 'docs/a.txt', content: '2' });
  const p = await small([write, write, 'ok'], { prompt: 'Change docs/a.txt' });
  expect(p.results()).toEqual([expect.stringContaining('would be lost'), expect.stringContaining('Replaced')]);
});

test('an edit is answered with the file as it now is', async () => {
  const p = await small([edit, 'ok'], { prompt: 'Change a.txt' });
  expect(p.results()[0]).toContain('one\n2\nthree');
});

test('a model that gives up after a failed call is sent back once', async () => {
  const p = await small([call('Grep', { pattern: '(' }), 'Please give another pattern.', 'No.']);
  expect([p.told(2), p.stdout]).toEqual([expect.stringContaining('Your last call failed'), 'No.\n']);
});

test.each([
  ['a greeting', 'hi', ['Hello.']],
  ['a question', 'What is in a.txt?', ['Five numbers.']],
  ['a change made by a command', 'Change a.txt', [call('Bash', { command: 'true' }), "I've changed it."]],
  ['a refused edit', 'Change a.txt', [edit, 'It was refused.']],
])('the answer to %s stands', async (_name, prompt, script) => {
  const p = await small(script, { prompt, permissions: { ask: ['Edit'] } });
  expect(p.model.requests).toHaveLength(script.length);
});

test.each([
  ["I've changed it.", 'No file has been changed'],
  ['Like this: {"name": "Read", "arguments": {}} and so on.', 'nothing ran'],
])('%s is sent back once', async (reply, reminder) => {
  const p = await small([reply, reply]);
  expect(p.model.requests).toHaveLength(2);
  expect(p.told(1)).toContain(reminder);
});
