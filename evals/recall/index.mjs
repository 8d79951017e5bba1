// How often a search of the knowledge library has the answer among its first five passages.
// docs/reference/measurements.md has the method and the results.
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { wilson } from '../statistics.mjs';
import { assertLabelExists, fetchDocuments, isAnswer, PACKAGE } from './documents.mjs';
import { OFF_TOPIC, QUESTIONS } from './questions.mjs';

const MAIN = fileURLToPath(new URL('../../dist/main.js', import.meta.url));
const HELP = `npm run eval:recall -- [options]
  --modes LIST     of keyword, fused and graph; keyword,fused by default
  --settings JSON  the product's settings: another embedding model, or the model that graph needs
  --pass NAME      a variable that the product may see, such as one with a key
  --tuning         only the questions that may be used to tune
  --misses         list the questions that were missed
  --folder PATH    keeps the documents, the model and the index between runs`;

const { values: options } = parseArgs({
  options: {
    modes: { type: 'string', default: 'keyword,fused' },
    settings: { type: 'string', default: '{}' },
    pass: { type: 'string', multiple: true, default: [] },
    tuning: { type: 'boolean' },
    misses: { type: 'boolean' },
    folder: {
      type: 'string',
      default: join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'harness-code-recall'),
    },
    help: { type: 'boolean' },
  },
});
if (options.help) {
  console.log(HELP);
  process.exit(0);
}

const modes = options.modes.split(',');
const folder = resolve(options.folder);
const documents = fetchDocuments(folder);
for (const label of QUESTIONS.flatMap(({ answers }) => answers)) assertLabelExists(label, documents);

const [home, state] = [join(folder, 'home'), join(folder, 'state')];
for (const path of [home, state]) mkdirSync(path, { recursive: true });
const embeddings = { provider: modes.join() === 'keyword' ? 'off' : 'local' };
writeFileSync(join(state, 'config.json'), JSON.stringify({ embeddings, ...JSON.parse(options.settings) }));
const isPassed = ([name]) =>
  options.pass.includes(name) || /^(?:PATH|HF_ENDPOINT|NODE_EXTRA_CA_CERTS|\w+_proxy)$/i.test(name);
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(isPassed)),
  npm_config_registry: spawnSync('npm', ['config', 'get', 'registry'], { encoding: 'utf8' }).stdout.trim(),
  HOME: home,
  HARNESS_HOME: state,
};

const knowledge = (args, stdio) =>
  spawnSync(process.execPath, [MAIN, 'knowledge', ...args], { cwd: documents, env, encoding: 'utf8', stdio });

function search(text, mode, warned) {
  const { status, stdout, stderr } = knowledge(['search', '--json', '--limit', '5', '--mode', mode, text], 'pipe');
  // A small model may now and then fail to rerank, which is part of what is measured. Nothing else may degrade.
  if (status !== 0 || /by (?:their )?words/.test(stderr)) throw new Error(`The ${mode} search failed: ${stderr}`);
  if (stderr.includes('without the graph')) warned.push(text);
  return JSON.parse(stdout);
}

function share(results) {
  const found = results.filter(({ isFound }) => isFound).length;
  const percent = (value) => Math.round(100 * value);
  const [low, high] = wilson(found / results.length, results.length).map(percent);
  return `${found}/${results.length}, ${percent(found / results.length)}% (${low} to ${high})`;
}

const ingest = knowledge(['ingest', '.', ...(modes.includes('graph') ? ['--graph'] : [])], ['ignore', 2, 2]);
if (ingest.status !== 0) console.error('The ingest did not finish, so what follows is of a partial library.');

const sets = options.tuning ? ['tuning'] : ['held-out', 'tuning'];
const offTopic = options.tuning ? OFF_TOPIC.slice(0, 5) : OFF_TOPIC;
console.log(`Recall@5 on the documentation of ${PACKAGE}, with 95% intervals. The questions are model-labelled.\n`);
console.log(`| Search | ${sets.join(' | ')} | off-topic questions with a result |\n|${'---|'.repeat(sets.length + 2)}`);
for (const mode of modes) {
  const warned = [];
  const results = QUESTIONS.filter(({ set }) => sets.includes(set)).map(({ text, answers, set }) => {
    const passages = search(text, mode, warned);
    return { text, set, isFound: passages.some((passage) => answers.some((label) => isAnswer(passage, label))) };
  });
  const answered = offTopic.filter((text) => search(text, mode, warned).length > 0);
  const shares = sets.map((name) => share(results.filter(({ set }) => set === name)));
  console.log(`| ${mode} | ${shares.join(' | ')} | ${answered.length}/${offTopic.length} |`);
  if (warned.length > 0) console.error(`${warned.length} searches went without the graph.`);
  if (!options.misses) continue;
  for (const { text, set } of results.filter(({ isFound }) => !isFound)) console.error(`Missed (${set}): ${text}`);
  for (const text of answered) console.error(`Answered (off-topic): ${text}`);
}
process.exitCode = ingest.status === 0 ? 0 : 1;
