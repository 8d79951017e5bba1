// Self-hosted servers often leave a call in the text. It must run, and an example or a guess must not.

import { createSession } from 'harness-code';
import { expect, test } from 'vitest';
import { BYPASS, project } from '../support/project.ts';
import { ASK, expectAnswer } from './helpers.ts';

const CONTENT = 'a </tool_call> "b" \\d+\n```\n7';
const INPUT = { file_path: 'out.txt', content: CONTENT };
const JSON_CALL = JSON.stringify({ name: 'Write', arguments: INPUT });
const TAGGED = `<tool_call>\n${JSON_CALL}\n</tool_call>`;
const XML = `<function=Write>\n<parameter=file_path>\nout.txt\n</parameter>\n<parameter=content>\n${CONTENT}\n</parameter>\n</function>`;
const BROKEN = '<tool_call>{"name": "Write", "arguments": {"file_path": "out.txt", "content": "\\d+"}}</tool_call>';
const RUN = [...ASK, BYPASS];

const served = (script, more = {}) => project({ provider: 'vllm', model: 'm', script, ...more });
const withModel = (entry) => ['--settings', JSON.stringify({ models: { m: entry } })];
const firstReply = (p) => p.model.requests[1].body.messages.find(({ role }) => role === 'assistant');

test.each([
  ['tags', { text: `I will write it.\n${TAGGED}` }, 'I will write it.'],
  ['tags that were not closed', { text: `<tool_call>${JSON_CALL}` }, null],
  ["Qwen's XML", { text: `Writing \`out.txt\`.\n<tool_call>\n${XML}\n</tool_call>` }, 'Writing `out.txt`.'],
  ['XML without its opening tag', { text: `${XML}\n</tool_call>` }, null],
  ["Mistral's list", { text: `[TOOL_CALLS] [${JSON_CALL}]` }, null],
  ["Mistral's newer form", { text: `On it.[TOOL_CALLS]Write[ARGS]${JSON.stringify(INPUT)}` }, 'On it.'],
  ['bare JSON', { text: JSON.stringify({ name: 'Write', parameters: INPUT }) }, null],
  ['fenced JSON', { text: `\`\`\`json\n${JSON_CALL}\n\`\`\`\n` }, null],
  ['the end of the reasoning', { reasoning: `I should write.\n${TAGGED}` }, null],
])('a call written as %s runs, and goes back as a call', async (_, reply, prose) => {
  const p = await served([{ ...reply, pieceLength: 3 }, 'Done.']);
  expectAnswer(await p.run(RUN), 'Done.');
  expect(p.read('out.txt')).toBe(CONTENT);
  expect(firstReply(p).content).toBe(prose);
  expect(firstReply(p).tool_calls.map(Object.keys)).toEqual([['id', 'type', 'function']]);
});

test('several calls run, and XML values take the types of the schema', async () => {
  const read = (line) =>
    `<tool_call><function=Read><parameter=file_path>12</parameter><parameter=offset>${line}</parameter><parameter=limit>1</parameter></function></tool_call>`;
  const p = await served([`${read(2)}\n${read(1)}`, 'Done.'], { files: { 12: 'apple\nbanana\n' } });
  expectAnswer(await p.run(RUN), 'Done.');
  expect(p.results()).toEqual([expect.stringContaining('banana'), expect.stringContaining('apple')]);
});

test.each([
  ['in a fence', `Like this:\n\`\`\`\n${TAGGED}\n\`\`\``],
  ['in a fence that is left open', `Like this:\n~~~\n${TAGGED}`],
  ['in backticks', 'Write `<tool_call>{"name":"Bash","arguments":{"command":"touch out.txt"}}</tool_call>`'],
  ['in a block quote', `The file says:\n> <tool_call>${JSON_CALL}</tool_call>`],
  ['that is indented', `Like this:\n\n${TAGGED.replace(/^/gm, '    ')}`],
  ['before prose', `${TAGGED}\nThat is how a call looks.`],
  ['as JSON after prose', `For example:\n\`\`\`json\n${JSON_CALL}\n\`\`\``],
  ['as JSON that names no tool', '{"name": "Ada", "arguments": {}}'],
])('an example %s stays the answer', async (_, text) => {
  const p = await served([{ text, reasoning: TAGGED }]);
  expectAnswer(await p.run(RUN), text);
  expect(p.exists('out.txt')).toBe(false);
});

test('markup does not stream, and text that only looked like it does', async () => {
  const answer = 'Use a[0] <b> or <tool_call> tags.';
  const p = await served([`Writing.${TAGGED}`, answer].map((text) => ({ text, pieceLength: 2 })));
  const session = await createSession(p.options);
  let shown = '';
  session.subscribe((event) => {
    if (event.type === 'delta' && event.kind === 'text') shown += event.text;
  });
  await session.prompt('hi').finally(() => session.close());
  expect(shown).toBe(`Writing.${answer}`);
});

test('a call that is broken, cut, scattered or to no tool is not run, and the model is told', async () => {
  const p = await served([
    BROKEN,
    { text: TAGGED.slice(0, 70), stop: 'length' },
    '<tool_call>{"name": "Save", "arguments": {}}</tool_call>',
    XML.replace('</parameter>', ''),
    `${TAGGED}\nAnd then:\n${TAGGED}`,
    'Done.',
  ]);
  expectAnswer(await p.run(RUN), 'Done.');
  expect(p.exists('out.txt')).toBe(false);
  const told = ['not valid JSON', 'cut off', 'Save', 'not complete', 'between the calls'];
  expect(p.results()).toEqual(told.map((words) => expect.stringContaining(words)));
});

test('a model that keeps writing broken calls is given up on', async () => {
  const p = await served(['a', 'b', 'c', 'd'].map((name) => BROKEN.replace('out', name)));
  expect(await p.run(RUN)).toMatchObject({ status: 1, stderr: expect.stringContaining('4 calls in a row') });
});

test.each([
  ['openai', {}, false],
  ['openai', { textCalls: true }, true],
  ['vllm', { textCalls: false }, false],
])('with %s and %j, whether it runs is %s', async (provider, entry, runs) => {
  const p = await served([TAGGED, 'Done.'], { provider });
  expectAnswer(await p.run([...RUN, ...withModel(entry)]), runs ? 'Done.' : TAGGED);
  expect(p.exists('out.txt')).toBe(runs);
});

test('where the template drops calls, they go back as the model wrote them', async () => {
  const p = await served([`Writing.\n${XML}`, 'Done.']);
  expectAnswer(await p.run([...RUN, ...withModel({ replayCallsAsText: true })]), 'Done.');
  expect(firstReply(p).content).toBe(`Writing.\n${XML}`);
});
