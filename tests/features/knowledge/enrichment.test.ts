import { expect, test } from 'vitest';
import { call } from '../../support/project.ts';
import { library } from './support.ts';

const FILES = {
  'docs/systems.md': '# Payments\nPayments run on Kestrel.\n\n# Mail\nMail runs on Osprey.\n',
  'docs/people.md': '# Rota\nMarta looks after Kestrel.\n',
};
const NAMES = /Payments|Kestrel|Osprey|Marta|Acme/gi;

const kindOf = ({ said }) =>
  said.includes('Heading: ') ? 'extract' : said.includes('"passages"') ? 'rerank' : 'question';

/** Takes the names above for entities, and picks the passages that mention Marta. */
function smallModel(request) {
  const { said } = request;
  if (kindOf(request) !== 'rerank')
    return `Sure:\n\`\`\`json\n${JSON.stringify({ event: 'It holds.', entities: said.match(NAMES) ?? [] })}\n\`\`\``;
  const passages = said.split('\n\n').filter((one) => one.includes('Marta'));
  return JSON.stringify({ passages: [...passages.map((one) => Number(/\[(\d+)\]/.exec(one)?.[1])), 99] });
}

const extractions = (p) => p.model.asides.filter((request) => kindOf(request) === 'extract');
const headings = async (p, ...args) => (await p.search(...args)).map(({ heading }) => heading);

test('the graph finds a passage that shares no word with the question, one entity away', async () => {
  const p = await library(FILES, { aside: smallModel });
  expect((await p.ingest('docs', '--graph')).stdout).toMatch(/takes 3 requests.*from 3 passages/s);
  expect(await headings(p, 'who owns payments', '--mode', 'keyword')).toEqual(['Payments']);
  expect(p.model.asides).toHaveLength(3);
  p.model.add(call('KnowledgeLookup', { query: 'who owns payments' }), 'ok');
  await p.run(['-p', 'go']);
  expect(p.results()[0]).toMatch(/^\[1\] docs\/people\.md:2.*\[2\] docs\/systems\.md:2 [^[]*$/s);
});

test('an entity that is everywhere leads nowhere', async () => {
  const filler = Array.from({ length: 101 }, (_, at) => `# Memo ${at}\nAcme memo.\n`).join('');
  const p = await library({ 'a.md': `# Payments\nPayments at Acme.\n${filler}` }, { aside: smallModel });
  await p.ingest('a.md', '--graph');
  await p.search('payments');
  expect(p.model.asides.at(-1).said).toMatch(/\[1\] Payments(?!.*Memo)/s);
});

test('a model with a small window is given fewer passages to pick from', async () => {
  const memos = Array.from({ length: 30 }, (_, at) => `# Memo ${at}\nPayments.\n`).join('');
  const p = await library({ 'a.md': memos }, { aside: smallModel });
  await p.ingest('a.md', '--graph');
  const offered = async (contextWindow) => {
    const settings = JSON.stringify({ models: { m: { contextWindow } } });
    await p.search('payments', '--model', 'm', '--settings', settings);
    return p.model.asides.at(-1).said.match(/^\[\d+\]/gm).length;
  };
  expect([await offered(200_000), await offered(8192)]).toEqual([20, 10]);
});

test('an unchanged passage is not paid for twice, even when it moves', async () => {
  const p = await library(
    { ...FILES, '~/.harness-code/config.json': { knowledge: { graph: true } } },
    { aside: smallModel },
  );
  await p.ingest('docs');
  p.write('docs/people.md', `# New\nOsprey is new.\n\n${FILES['docs/people.md']}`);
  expect((await p.ingest()).stdout).toContain('takes 1 request ');
  expect(extractions(p)).toHaveLength(4);
  expect((await p.search('who owns payments'))[0]).toMatchObject({ heading: 'Rota', lines: [5, 5] });
});

test('extraction keeps what it has when the model fails, and the next run does the rest', async () => {
  let isWell = false;
  const p = await library(FILES, {
    aside: (request) => (isWell || !request.said.includes('Marta') ? smallModel(request) : 'malformed'),
  });
  const { status, stderr } = await p.knowledge('ingest', 'docs', '--graph');
  expect(stderr).toContain('extracted from 2 of 3 passages');
  expect(status).toBe(1);
  isWell = true;
  await p.ingest('--graph');
  expect(extractions(p)).toHaveLength(4);
});

test('extraction stops at the budget', async () => {
  const memos = Array.from({ length: 30 }, (_, at) => `# Memo ${at}\nAcme.\n`).join('');
  const aside = (request) => ({ text: smallModel(request), usage: { input: 1_000_000 } });
  const p = await library({ 'a.md': memos }, { aside });
  const { stderr } = await p.run(['-p', '/knowledge ingest a.md --graph', '--max-budget-usd', '0.01']);
  expect(stderr).toMatch(/extracted from [1-4] of 30 passages.*budget/s);
  expect(extractions(p).length).toBeLessThanOrEqual(4);
});

test.each(['question', 'rerank'])('a search is a plain one when the model fails at the %s', async (step) => {
  const refusal = { status: 400, body: { error: { message: 'Not today' } } };
  const p = await library(FILES, { aside: (request) => (kindOf(request) === step ? refusal : smallModel(request)) });
  await p.ingest('docs', '--graph');
  const { stdout, stderr } = await p.knowledge('search', 'who owns payments', '--json');
  expect(JSON.parse(stdout)).toMatchObject([{ heading: 'Payments' }]);
  expect(stderr).toMatch(/Searching without the graph.*Not today/);
});

test('the small model is never sent what a Read rule hides', async () => {
  const p = await library({ ...FILES, 'other.md': 'Osprey' }, { aside: smallModel });
  await p.ingest('docs/people.md', '--graph');
  p.write('docs/people.md', `${FILES['docs/people.md']}# More\nMarta again.\n`);
  await p.ingest('docs');
  p.model.asides.length = 0;
  p.write('~/.harness-code/config.json', { permissions: { deny: ['Read(people.md)'] } });
  await p.ingest('other.md', '--graph');
  expect(await headings(p, 'who owns payments')).toEqual(['Payments']);
  expect(p.model.asides.filter(({ said }) => said.includes('Marta'))).toEqual([]);
});

test('vectors are made as documents go in, once for each passage, and a fused search goes by them', async () => {
  const embedded = [];
  const routes = {
    '/v1/embeddings': ({ body: { input } }) => {
      embedded.push(...input);
      return { data: input.map((text, index) => ({ index, embedding: /mail|letters/i.test(text) ? [1, 0] : [0, 1] })) };
    },
  };
  const p = await library(FILES, { routes });
  const embeddings = { provider: 'openai', baseURL: `${p.model.url}/v1`, model: 'tiny', minSimilarity: 0.5 };
  p.write('~/.harness-code/config.json', { embeddings });
  await p.ingest('docs');
  p.write('docs/systems.md', `# New\nNew.\n${FILES['docs/systems.md']}`);
  await p.ingest();
  expect(embedded).toHaveLength(4);
  expect(await headings(p, 'letters', '--mode', 'keyword')).toEqual([]);
  expect(await headings(p, 'letters', '--mode', 'fused')).toEqual(['Mail']);
});
