// Faulty calls and text must neither run wrongly nor spoil later requests, which the endpoint checks.
import { describe, expect, test } from 'vitest';
import { BYPASS, call, PROVIDERS, project } from '../support/project.ts';
import { ASK, chatReply, expectAnswer, fragment } from './helpers.ts';

const files = { 'a.txt': 'apple\n', 'b.txt': 'banana\n' };
const read = (name, id) => call('Read', { file_path: name }, id);
const containing = (...texts) => texts.map((text) => expect.stringContaining(text));

describe.each(PROVIDERS)('with %s', (provider) => {
  test('calls with missing, repeated or illegal ids, or no name, each get their own result', async () => {
    const p = await project({
      provider,
      files,
      script: [
        [read('a.txt', ''), read('b.txt', 'same'), call('Glob', { pattern: 'a.*' }, 'same'), call('', {}, 'x')],
        [call('Glob', { pattern: 'b.*' }, 'same'), call('Glob', { pattern: '*.txt' }, 'functions.Glob:1')],
        'Done.',
      ],
    });
    expectAnswer(await p.run(ASK), 'Done.');
    expect(p.results()).toEqual(containing('apple', 'banana', 'a.txt', 'names no tool', 'b.txt', 'a.txt'));
  });

  test('cut or broken arguments are never run, and the model is told to send less', async () => {
    const broken = call('Write', '{"file_path":"out.txt","content":"half');
    const p = await project({
      provider,
      script: [{ ...broken, stop: 'length' }, call('Write', '[1]'), broken, 'Done.'],
    });
    expectAnswer(await p.run([...ASK, BYPASS]), 'Done.');
    expect(p.exists('out.txt')).toBe(false);
    expect(p.results()).toEqual(containing('smaller pieces', 'Not run', 'smaller pieces'));
  });

  test('blank text, empty output and half an emoji do not spoil later requests', async () => {
    const p = await project({
      provider,
      script: [
        { text: ' \n', ...call('Bash', { command: 'true' }) },
        { text: 'half \ud83d, and a written \\ud83d', ...call('Glob', { pattern: '\ude00' }) },
        'Done.',
      ],
    });
    expectAnswer(await p.run([...ASK, BYPASS]), 'Done.');
    const replies = p.model.requests[2].turns.filter(({ role }) => role === 'assistant');
    expect(replies.map(({ text }) => text)).toEqual(['', 'half \ufffd, and a written \\ud83d']);
  });

  test('a refusal by the provider is a failure', async () => {
    const p = await project({ provider, script: [{ stop: 'refusal' }] });
    expect(await p.run(ASK)).toMatchObject({ status: 1, stderr: expect.stringContaining('declined') });
  });
});

test('interleaved calls run even though the server says "stop"', async () => {
  const reply = chatReply([
    fragment(0, 'a', 'Read', '{"file_path":'),
    fragment(1, 'b', 'Read', '{"file_path":'),
    fragment(0, null, null, '"a.txt"}'),
    fragment(1, null, null, '"b.txt"}'),
  ]);
  const p = await project({ provider: 'openai', files, script: [reply, 'Done.'] });
  expectAnswer(await p.run(ASK), 'Done.');
  expect(p.results()).toEqual(containing('apple', 'banana'));
});

test('a call runs even though the server says "end_turn"', async () => {
  const p = await project({ files, script: [{ ...read('a.txt'), stop: 'end_turn' }, 'Done.'] });
  expectAnswer(await p.run(ASK), 'Done.');
  expect(p.results()).toEqual(containing('apple'));
});

test('there is one system message, and it comes first, also after a resume with new instructions', async () => {
  const p = await project({ provider: 'openai', script: ['One.', 'Two.'] });
  await p.run(ASK);
  expectAnswer(await p.run([...ASK, '-c', '--plan', '--append-system-prompt', 'Be brief.']), 'Two.');
  expect(p.model.requests[1].body.messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'user']);
});
