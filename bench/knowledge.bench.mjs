// How long KnowledgeLookup takes among many passages, and how much memory ingesting takes. PASSAGES sets another size.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { call, madeUpWords, ms, spread, withProject } from './support.mjs';

const PASSAGES = Number(process.env.PASSAGES ?? 100_000);
const [PER_FILE, WORDS, VOCABULARY, LOOKUPS, DIMENSIONS] = [50, 120, 100_000, 100, 384];
const TELL_PEAK = `process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));`;

const words = madeUpWords(VOCABULARY);

function writeDocuments(folder, passages) {
  mkdirSync(folder);
  for (let file = 0; file < passages / PER_FILE; file += 1) {
    const sections = Array.from({ length: PER_FILE }, () => `# ${words(3)}\n\n${words(WORDS)}\n`);
    writeFileSync(join(folder, `${file}.md`), sections.join('\n'));
  }
}

/** An OpenAI-compatible endpoint that takes no time to think: a text's vector is its words, hashed. */
async function startEmbedder() {
  const vectorOf = (text) => {
    const vector = Array(DIMENSIONS).fill(0);
    for (const word of new Set(text.split(/\s+/))) {
      const hash = [...word].reduce((sum, letter) => (sum * 131 + letter.charCodeAt(0)) % 1_000_003, 7);
      vector[(hash >> 1) % DIMENSIONS] += hash % 2 ? 1 : -1;
    }
    return vector;
  };
  const server = createServer(async (request, response) => {
    const { input } = JSON.parse(Buffer.concat(await request.toArray()));
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ data: [input].flat().map((text, index) => ({ index, embedding: vectorOf(text) })) }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return server;
}

async function ingest({ home, env, run }) {
  writeFileSync(join(home, 'peak.cjs'), TELL_PEAK);
  env.NODE_OPTIONS = `--require ${join(home, 'peak.cjs')}`;
  const started = performance.now();
  const { stderr } = await run(['knowledge', 'ingest', 'docs']).finally(() => delete env.NODE_OPTIONS);
  if (/^harness:/m.test(stderr)) throw new Error(stderr);
  const peak = Number(/peak (\d+)/.exec(stderr)[1]) / 1024;
  return `${((performance.now() - started) / 1000).toFixed(1)} s, peak memory ${peak.toFixed(0)} MB`;
}

/** From each call's decision to its result, by the times in the session's log. */
async function lookups({ home, model, run }) {
  model.add(...Array.from({ length: LOOKUPS + 1 }, () => call('KnowledgeLookup', { query: words(6) })), 'ok');
  const { stdout, stderr } = await run(['-p', 'go', '--output-format', 'json']);
  const projects = join(home, '.harness-code/projects');
  const events = readFileSync(
    join(projects, readdirSync(projects)[0], `${JSON.parse(stdout).session_id}.jsonl`),
    'utf8',
  )
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const [calls, results] = ['call', 'result'].map((type) => events.filter((event) => event.type === type));
  if (results.some(({ outcome }) => outcome !== 'ok') || /no vector|words alone/.test(stderr))
    throw new Error(`A lookup failed, or left something out. ${stderr}`);
  const [first, ...later] = results.map(({ time }, at) => time - calls[at].time);
  return `${spread(later)}; a session's first ${ms(first)}`;
}

export default async () => {
  const small = await withProject({}, (project) => {
    writeDocuments(join(project.cwd, 'docs'), PASSAGES / 10);
    return ingest(project);
  });
  const embedder = await startEmbedder();
  const baseURL = `http://127.0.0.1:${embedder.address().port}/v1`;
  return withProject({}, async (project) => {
    writeDocuments(join(project.cwd, 'docs'), PASSAGES);
    const rows = [
      [`Ingesting ${PASSAGES / 10} passages`, small],
      [`Ingesting ${PASSAGES}`, await ingest(project)],
      ['A keyword search among them', await lookups(project)],
    ];
    const embeddings = { provider: 'openai', baseURL, model: 'hashed', minSimilarity: 0 };
    writeFileSync(join(project.home, '.harness-code/config.json'), JSON.stringify({ embeddings }));
    rows.push([`Storing their vectors, of ${DIMENSIONS} dimensions`, await ingest(project)]);
    return [...rows, ['A fused search among them', await lookups(project)]];
  }).finally(() => embedder.close());
};
