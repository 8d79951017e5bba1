import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { DatabaseSync } from '@photostructure/sqlite';
import { getLoadablePath } from 'sqlite-vec';
import { expect, onTestFinished, test } from 'vitest';
import { BYPASS, call, project, UNMASKED } from '../support/project.ts';
import { idsIn, inSession, lookup, shelfOf } from './memory/support.ts';

const SECRET = 'embedding-secret-0123';
const TOPICS = [/automobile|vehicle/i, /kitten|feline/i, /invoice|billing/i];
const MEMORIES = { garage: 'The automobile needs petrol.', pet: 'The kitten eats at six.', money: 'Send the invoice.' };
const CONFIG = '~/.harness-code/config.json';

/** A dimension for each topic, many for texts that have none, and a last one that all texts share by `bias`. */
function vectorOf(text, bias) {
  const own = [...text].reduce((sum, character) => (sum * 31 + character.charCodeAt(0)) % 61, 0);
  const topic = TOPICS.findIndex((words) => words.test(text));
  return [...Array.from({ length: 64 }, (_zero, at) => Number(at === (topic < 0 ? own + 3 : topic))), bias];
}

/** `answer` may give `[status, body]` in place of the vectors, which come last first. */
async function embeddingServer() {
  const served = {
    requests: [],
    bias: 0,
    answer: undefined,
    texts: () => served.requests.flatMap(({ input }) => input),
  };
  const server = createServer(async (incoming, outgoing) => {
    const request = { ...JSON.parse(Buffer.concat(await incoming.toArray())), path: incoming.url, ...incoming.headers };
    served.requests.push(request);
    const data = request.input.map((text, index) => ({ index, embedding: vectorOf(text, served.bias) })).reverse();
    const [status, body] = (await served.answer?.(request)) ?? [200, { data }];
    outgoing.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return Object.assign(served, { url: `http://127.0.0.1:${server.address().port}/v1`, stop: () => server.close() });
}

async function embedded(settings = {}) {
  const [p, server] = [await project(), await embeddingServer()];
  const configure = (more) =>
    p.write(CONFIG, { embeddings: { provider: 'openai', baseURL: server.url, model: 'one', ...more } });
  configure(settings);
  const shelf = await shelfOf(p);
  for (const [name, content] of Object.entries(MEMORIES)) shelf.put(name, content);
  const ask = async (query, args = [], env = {}) => {
    const results = await inSession(p, lookup(query), args, { env });
    return { ids: idsIn(results[0]), stderr: results.stderr };
  };
  return { p, server, shelf, configure, ask };
}

test('meaning finds what words miss, and only once embeddings are on', async () => {
  const { ask, server, configure } = await embedded({ provider: 'off' });
  expect((await ask('my vehicle')).ids).toEqual([]);
  expect(server.requests).toEqual([]);
  configure({});
  expect(await ask('my vehicle')).toEqual({ ids: ['project/garage'], stderr: expect.not.stringContaining('harness:') });
  expect(server.requests[0]).toMatchObject({ path: '/v1/embeddings', model: 'one' });
  expect((await ask('petrol')).ids).toEqual(['project/garage']);
});

test('a memory that another process deletes during a lookup is only left out', async () => {
  const { p, ask, server } = await embedded();
  server.answer = async ({ input }) => {
    if (!input[0].includes('petrol for my feline')) return;
    await p.run(['memory', 'delete', 'garage']);
    await p.run(['memory', 'list']);
  };
  expect((await ask('petrol for my feline')).ids).toEqual(['project/pet']);
});

test.each([0, 1.7])('unrelated entries stay out when all vectors share a part of %d', async (bias) => {
  const { ask, server } = await embedded();
  server.bias = bias;
  expect((await ask('tomorrow’s weather')).ids).toEqual([]);
  expect((await ask('feline')).ids).toEqual(['project/pet']);
});

test('a stray word in common is not enough, when nothing is near in meaning', async () => {
  const { ask, configure } = await embedded();
  expect((await ask('six wives of Henry')).ids).toEqual([]);
  configure({ provider: 'off' });
  expect((await ask('six wives of Henry')).ids).toEqual(['project/pet']);
});

test("nearer entries of another scope don't crowd out the one that was asked for", async () => {
  const { p, shelf } = await embedded();
  const crowd = (from) => Array.from({ length: 60 }, (_none, at) => shelf.put(`car${from + at}`, 'An automobile.'));
  crowd(0);
  p.write('~/.harness-code/memory/global/van.md', 'The automobile is a van.');
  await inSession(p, lookup('vehicle'));
  crowd(60);
  expect(idsIn((await inSession(p, lookup('vehicle', { scope: 'global' })))[0])).toEqual(['global/van']);
});

test('vectors are kept, until the model changes', async () => {
  const { ask, server, configure } = await embedded();
  const kittens = () => server.texts().filter((text) => text.includes('kitten'));
  await ask('feline');
  await ask('billing');
  expect(kittens()).toHaveLength(1);
  configure({ model: 'intfloat/e5-small-v2' });
  expect((await ask('feline')).ids).toEqual(['project/pet']);
  expect(kittens()).toEqual([expect.any(String), expect.stringMatching(/^passage: /)]);
  expect(server.texts()).toContain('query: feline');
});

test("a deleted entry's vector goes", async () => {
  const { ask, shelf } = await embedded();
  await ask('feline');
  rmSync(`${shelf.folder}/pet.md`);
  expect((await ask('feline')).ids).toEqual([]);
  const db = new DatabaseSync(`${shelf.folder}/.harness/index-1.db`, { allowExtension: true });
  onTestFinished(() => db.close());
  db.enableLoadExtension(true);
  db.loadExtension(getLoadablePath());
  expect(db.prepare('SELECT count(*) AS count FROM vectors').get().count).toBe(2);
});

test('with the endpoint down, words still find, with a warning', async () => {
  const { ask, server } = await embedded();
  server.stop();
  const { ids, stderr } = await ask('petrol');
  expect(ids).toEqual(['project/garage']);
  expect(stderr).toMatch(/Searching by words alone.*Could not reach 127\.0\.0\.1/);
});

test.each([
  [[400, { error: { message: 'malformed request' } }], /400 .*malformed request\. Check embeddings\.baseURL/, 1],
  [[401, { error: { message: `bad key ${SECRET}` } }], /bad key ….*embeddings\.apiKeyEnv/, 1],
  [[503, { error: 'busy' }], /Gave up after 3 tries/, 3],
  [[200, { data: [{ embedding: [1, null] }] }], /did not answer with a vector for each text/, 1],
])('the answer %j is explained, and costs neither the search nor the index', async (answer, told, tries) => {
  const { ask, server, shelf } = await embedded({ apiKeyEnv: 'VECTORS' });
  server.answer = () => answer;
  expect(await ask('petrol', [], { VECTORS: SECRET })).toEqual({
    ids: ['project/garage'],
    stderr: expect.stringMatching(told),
  });
  expect(server.requests).toHaveLength(tries);
  expect(readdirSync(`${shelf.folder}/.harness`)).not.toContain('index-1.db.damaged');
});

test('a text that is too long for the model is cut, and holds up no other', async () => {
  const { ask, server, shelf } = await embedded();
  shelf.put('essay', `On the vehicle. ${'More. '.repeat(500)}`);
  server.answer = ({ input }) =>
    input.some((text) => text.length > 1000) ? [500, { error: 'input is too large to process' }] : undefined;
  expect((await ask('automobile')).ids.sort()).toEqual(['project/essay', 'project/garage']);
});

test('a vector of zeros matches nothing', async () => {
  const { ask, server } = await embedded();
  server.answer = ({ input }) => [200, { data: input.map(() => ({ embedding: [0, 0] })) }];
  expect(await ask('feline')).toEqual({ ids: [], stderr: expect.not.stringContaining('harness:') });
});

test('the key goes to its own endpoint, and to no other and no command', async () => {
  const { p, ask, server } = await embedded({ apiKeyEnv: 'VECTORS' });
  const [env, other] = [{ VECTORS: SECRET, OPENAI_API_KEY: 'not-for-embeddings' }, await embeddingServer()];
  const results = await inSession(p, [lookup('feline'), call('Bash', { command: 'env' })], [BYPASS, ...UNMASKED], {
    env,
  });
  expect(server.requests[0].authorization).toBe(`Bearer ${SECRET}`);
  expect(results[1]).toContain('PATH=');
  expect(results[1]).not.toContain(SECRET);
  await ask('feline', ['--settings', JSON.stringify({ embeddings: { baseURL: other.url } })], env);
  expect(other.requests[0]).not.toHaveProperty('authorization');
});

test("an untrusted project can't send memories anywhere", async () => {
  const { p, ask, server } = await embedded();
  p.write('.harness-code/config.json', p.read(CONFIG));
  p.write(CONFIG, {});
  expect((await ask('petrol')).ids).toEqual(['project/garage']);
  expect(server.requests).toEqual([]);
});

test.each(['deny', 'ask'])('a passage that a later Read rule under %s hides is never sent', async (kind) => {
  const { p, server, configure } = await embedded({ provider: 'off' });
  p.write('docs/open.md', 'The automobile needs petrol.');
  p.write('private/pay.md', 'The invoice is for a million.');
  await p.run(['knowledge', 'ingest', 'docs', 'private']);
  p.write('.harness-code/config.json', { permissions: { [kind]: ['Read(./private/**)'] } });
  // A change of model has every vector made again, so each command has that passage before it.
  for (const args of [
    ['search', 'billing'],
    ['ingest', 'docs'],
  ]) {
    configure({ model: args[0] });
    server.requests.length = 0;
    expect((await p.run(['knowledge', ...args])).stdout).not.toContain('million');
    expect(server.texts().join()).toContain('petrol');
    expect(server.texts().join()).not.toContain('million');
  }
  rmSync(p.path('.harness-code/config.json'));
  expect((await p.run(['knowledge', 'search', 'billing'])).stdout).toContain('million');
});

test('a session that searches nothing loads, installs and sends nothing', async () => {
  const { p, server } = await embedded();
  p.write('report.cjs', "process.on('exit', () => console.error(process.report.getReport().sharedObjects.join()));");
  const env = { HF_ENDPOINT: server.url, NODE_OPTIONS: `--require ${p.path('report.cjs')}` };
  for (const provider of ['openai', 'local']) {
    p.model.add('Hello.');
    const settings = JSON.stringify({ embeddings: { provider, model: 'some/model' } });
    const { stdout, stderr } = await p.run(['-p', 'hi', '--settings', settings], { env });
    expect(stdout).toBe('Hello.\n');
    expect(stderr).not.toMatch(/sqlite|onnx/);
  }
  expect(server.requests).toEqual([]);
  expect(readdirSync(p.path('~/.harness-code')).join()).not.toMatch(/runtimes|embeddings/);
});

test('a local model that the hub does not have is named, and nothing is installed for it', async () => {
  const { p, ask } = await embedded({ provider: 'local', model: 'no/such' });
  const hub = createServer((_request, response) => response.writeHead(404).end());
  await once(hub.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void hub.close());
  expect(await ask('petrol', [], { HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}` })).toEqual({
    ids: ['project/garage'],
    stderr: expect.stringContaining('does not give out no/such (404)'),
  });
  expect(p.exists('~/.harness-code/runtimes')).toBe(false);
});

test.each([
  [{}, /^ok +Embeddings +one at 127.*65 dimensions/m],
  [{ baseURL: undefined }, /^broken +Embeddings +.*embeddings\.baseURL/m],
  [{ apiKeyEnv: 'VECTORS' }, /^broken +Embeddings +VECTORS.* is not set/m],
  [{ provider: 'local', model: undefined }, /^warning +Embeddings +Not downloaded yet: Xenova.*300 MB/m],
])('the doctor reports on %j', async (settings, finding) => {
  const { p } = await embedded(settings);
  p.model.add('OK');
  expect((await p.run(['doctor'])).stdout).toMatch(finding);
});
