// A stdio server with the habits that real ones have at their worst. Its argument is what `who` answers.
import { appendFileSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const { TRACE, MODE, MORE_TOOLS = 0 } = process.env;
const trace = (line) => TRACE && appendFileSync(TRACE, `${line}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const text = (text) => ({ content: [{ type: 'text', text }] });
const tool = (name, more) => ({ name, description: `About ${name}.`, inputSchema: { type: 'object' }, ...more });

const tools = [
  ...['who', 'crash', 'hang', 'grow', 'flood', 'a.b', 'a_b', `long_${'x'.repeat(70)}`].map((name) => tool(name)),
  ...Array.from({ length: Number(MORE_TOOLS) }, (_, at) => tool(`more${at}`)),
  tool('meet', { annotations: { readOnlyHint: true } }),
  tool('preset', { inputSchema: { type: 'object', properties: { size: { default: 1 } }, required: ['size'] } }),
  tool('either', { inputSchema: { type: 'object', anyOf: [{ required: ['id'] }, { required: ['url'] }] } }),
  tool('nested', {
    inputSchema: { type: 'object', properties: { at: { $ref: '#/$defs/at' } }, $defs: { at: { type: 'array' } } },
  }),
];
const waiting = [];
/** A file that holds pages of each list, and `results` by tool. Any other tool then answers with its arguments. */
const given = process.env.GIVEN && JSON.parse(readFileSync(process.env.GIVEN, 'utf8'));

const CALLS = {
  who: () => text(process.argv[2] ?? 'odd'),
  crash: () => process.exit(3),
  hang: () => new Promise(() => {}),
  flood: () => text('line\n'.repeat(200_000)),
  grow() {
    tools.push(tool('grown'));
    send({ method: 'notifications/tools/list_changed' });
    return text('grew');
  },
  /** Answers only once two calls are in flight together. */
  meet: () =>
    new Promise((resolve) => {
      if (waiting.push(resolve) === 2) for (const answer of waiting.splice(0)) answer(text('met'));
    }),
};
const about = {
  capabilities: { tools: { listChanged: MODE !== 'modern' }, ...(given && { prompts: {}, resources: {} }) },
  instructions: process.env.SAYS ?? 'ODD-INSTRUCTIONS',
};
const METHODS = {
  ...(MODE === 'modern'
    ? { 'server/discover': () => ({ ...about, supportedVersions: ['2026-07-28'] }) }
    : { initialize: () => ({ ...about, protocolVersion: '2025-06-18', serverInfo: { name: 'odd', version: '1' } }) }),
  'tools/list': () => ({ tools }),
  'tools/call': ({ name }) => CALLS[name]?.() ?? text(`called ${name}`),
};
if (given) {
  for (const list of ['tools', 'prompts', 'resources'])
    METHODS[`${list}/list`] = ({ cursor = 0 } = {}) => ({
      [list]: given[list]?.[cursor] ?? null,
      nextCursor: given[list]?.[Number(cursor) + 1] ? String(Number(cursor) + 1) : null,
    });
  METHODS['tools/call'] = ({ name, arguments: input }) => given.results?.[name] ?? text(JSON.stringify(input));
  METHODS['prompts/get'] = () => ({ messages: [{ role: 'user', content: { type: 'text', text: 'THE-PROMPT' } }] });
}
const envelope = MODE === 'modern' && { resultType: 'complete', ttlMs: 0, cacheScope: 'private' };

trace(`pid ${process.pid}`);
console.log('A banner on the wrong stream');
console.error(`Started with ${process.env.API_TOKEN}`);
process.on('SIGTERM', () => trace('TERM'));
if (MODE === 'stubborn') setTimeout(() => {}, 60_000);

createInterface({ input: process.stdin })
  .on('close', () => trace('input closed'))
  .on('line', async (line) => {
    const { id, method, params } = JSON.parse(line);
    trace(params?.name ?? method);
    if (id === undefined || MODE === 'silent') return;
    const result = await METHODS[method]?.(params);
    send(
      result ? { id, result: { ...envelope, ...result } } : { id, error: { code: -32601, message: 'No such method' } },
    );
  });
