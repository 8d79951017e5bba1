import { expect, test } from 'vitest';
import { BYPASS, call } from '../../support/project.ts';
import { odd, withServers } from './support.ts';

const text = (text) => ({ type: 'text', text });
const object = (properties, more) => ({ type: 'object', properties, ...more });
const integer = { type: 'integer' };

async function run(given, calls, { prompt = 'go', MODE = '' } = {}) {
  const server = odd('s', { GIVEN: 'given.json', MODE });
  const script = [calls.map(([name, input]) => call(`mcp__s__${name}`, input)), 'Done.'];
  const p = await withServers({ s: { ...server, alwaysLoad: true } }, script, { files: { 'given.json': given } });
  await p.run(['mcp', 'list']);
  await p.run(['-p', prompt, BYPASS]);
  return p;
}

test('structured data reaches the model once, whatever text comes with it', async () => {
  const cases = [
    [{ content: [text('Two.')], structuredContent: { ids: [1, 2] } }, /^Two\.\s*\{"ids":\[1,2\]\}$/],
    [{ content: [text('{ "b": 2, "a": 1 }')], structuredContent: { a: 1, b: 2 } }, /^\{ "b": 2, "a": 1 \}$/],
    [{ content: [text('hello')], structuredContent: { result: 'hello' } }, /^hello$/],
    [{ content: [text('a'), text('{"n":1}')], structuredContent: { result: ['a', { n: 1 }] } }, /^a\s*\{"n":1\}$/],
    [{ content: [text('2')], structuredContent: { count: 2, next: 'x' } }, /"next":"x"/],
    [{ content: [], structuredContent: { id: 2 ** 60, n: 2 ** 53 - 1 } }, /"about \d+ \(too large.*:9007199254740991/],
    [{ content: null, structuredContent: { result: [] }, isError: null }, /^\{"result":\[\]\}$/],
    [{ content: [{ ...text('no data'), annotations: null }], structuredContent: null }, /^no data$/],
    [{ content: [text('kept'), { type: 'json', json: 7 }] }, /^kept\s*\{"type":"json","json":7\}$/],
  ];
  const tools = cases.map((_, at) => ({
    name: `t${at}`,
    inputSchema: object({}),
    outputSchema: object({ a: integer }),
  }));
  const results = Object.fromEntries(cases.map(([result], at) => [`t${at}`, result]));
  const p = await run(
    { tools: [tools], results },
    tools.map(({ name }) => [name]),
  );
  expect(p.results()).toEqual(cases.map(([, wanted]) => expect.stringMatching(wanted)));
});

test.each(['', 'modern'])('odd items and many pages cost a server nothing else (%s)', async (MODE) => {
  const usable = [
    { inputSchema: {} },
    { inputSchema: { anyOf: [object({ a: integer }), object({ b: integer })] } },
    { inputSchema: { $ref: '#/$defs/in', $defs: { in: { oneOf: [object({})] } } } },
    { inputSchema: { type: 'object', properties: [], required: null } },
    { inputSchema: object({ a: 'string', b: { type: 'int', required: true }, c: { $ref: '#/nowhere' } }) },
    { inputSchema: null, description: null, annotations: { readOnlyHint: 'yes' }, icons: 3 },
    { inputSchema: object({}), outputSchema: { type: 'array', pattern: '(' } },
    {},
  ].map((tool, at) => ({ name: `t${at}`, ...tool }));
  const given = {
    tools: [[null, { name: 5 }, ...usable, usable[0]], ...Array(70).fill([]), [{ name: 'last' }]],
    prompts: [[{}, { name: 'odd', arguments: 'none' }], [{ name: 'sound', description: null, arguments: null }]],
    resources: [[{ name: 'nowhere' }, { uri: 'odd://a', size: 'big' }], [{ uri: 'odd://b', name: 'B' }]],
  };
  const calls = [...usable.map(({ name }) => [name]), ['last'], ['read_resource']];
  const p = await run(given, calls, { MODE, prompt: '/mcp__s__sound' });
  expect(p.model.requests[0].said).toContain('THE-PROMPT');
  expect(p.results()).toEqual([...usable.map(() => '{}'), '{}', 'odd://a \nodd://b B']);
});

test('quoted arguments are mended in every shape of schema', async () => {
  const $defs = {
    page: object({ size: integer }),
    tree: object({ id: integer, children: { type: 'array', items: { $ref: '#/$defs/tree' } } }),
    loop: { anyOf: [{ $ref: '#/$defs/loop' }, { $ref: '#/$defs/loop' }] },
  };
  const page = { $ref: '#/$defs/page' };
  const cases = [
    [{ anyOf: [integer, { type: 'null' }] }, '25', 25],
    [{ anyOf: [integer, { type: 'string' }] }, '25', '25'],
    [{ anyOf: [page, { type: 'null' }] }, '{"size":"2"}', { size: 2 }],
    [{ allOf: [page], description: 'pydantic' }, { size: '2' }, { size: 2 }],
    [{ allOf: [page, object({ all: { type: 'boolean' } })] }, { size: '2', all: 'true' }, { size: 2, all: true }],
    [{ anyOf: [{ not: {} }, integer] }, '3', 3],
    [{ oneOf: [object({ kind: { const: 'a' } }), page] }, { size: '2' }, { size: 2 }],
    [{ $ref: '#/$defs/tree' }, { children: [{ children: [{ id: '3' }] }] }, { children: [{ children: [{ id: 3 }] }] }],
    [{ type: 'array', prefixItems: [integer, { type: 'string' }] }, '["1", "2"]', [1, '2']],
    [{ $ref: '#/$defs/loop' }, '25', '25'],
    [{ allOf: [integer, { minimum: 0 }] }, '12345678901234567891', '12345678901234567891'],
  ];
  const tools = cases.map(([x], at) => ({ name: `t${at}`, inputSchema: object({ x, n: integer }, { $defs }) }));
  const p = await run(
    { tools: [tools] },
    cases.map(([, x], at) => [`t${at}`, { x, n: '1' }]),
  );
  expect(p.results()).toEqual(cases.map(([, , x]) => JSON.stringify({ x, n: 1 })));
});
