// The real Xenova/all-MiniLM-L6-v2, installed and downloaded as it is for a user.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { idsIn, inSession, lookup, remember, shelfOf } from '../features/memory/support.ts';
import { isRunning, project, until } from '../support/project.ts';
import { KEYS, readyTerminal } from '../support/terminal.ts';
import { downloadingEnv } from './support/model.ts';

const env = downloadingEnv();
const MODEL = join(env.HARNESS_HOME, 'embeddings/Xenova/all-MiniLM-L6-v2');
const NOTES = `# Garage
The automobile needs petrol each week.
# Pets
The kitten is fed at six.
# Releases
Deploy to production only after the staging checks pass.
`;

/** The state folder is shared with other runs, so the setting is the project's own, and is trusted. */
async function local(embeddings = {}, files = {}) {
  const settings = { embeddings: { provider: 'local', ...embeddings } };
  const p = await project({ files: { 'notes.md': NOTES, '.harness-code/config.json': settings, ...files } });
  const run = (args, more) => p.run(args, { env: { ...env, ...more } });
  await run(['trust']);
  const key = /memory\/(.*)/.exec((await shelfOf({ ...p, run })).folder)[1];
  onTestFinished(() => {
    for (const kind of ['memory', 'knowledge'])
      rmSync(join(env.HARNESS_HOME, kind, key), { recursive: true, force: true });
  });
  const headings = async (text, mode = 'fused', more = {}) => {
    const { stdout } = await run(['knowledge', 'search', '--json', '--mode', mode, text], more);
    return JSON.parse(stdout).map(({ heading }) => heading);
  };
  return { p, run, headings };
}

test('the first use states the size, and later ones need no hub', async () => {
  rmSync(MODEL, { recursive: true, force: true });
  const { run, headings } = await local();
  expect((await run(['knowledge', 'ingest', 'notes.md'])).stderr).toMatch(/MiniLM.* It takes 2\d(?:\.\d)? MB/);
  expect(await headings('refuelling my vehicle', 'keyword')).toEqual([]);
  expect(await headings('refuelling my vehicle', 'fused', { HF_ENDPOINT: 'not an address' })).toEqual(['Garage']);
  expect(await headings('who composed this symphony')).toEqual([]);
});

test('a memory is found by its meaning, and the others stay out', async () => {
  const { p } = await local();
  const memories = [remember('Feeding', 'The kitten is fed at six.'), remember('Linting', 'Run biome before commits.')];
  await inSession(p, memories, [], { env });
  const results = await inSession(p, [lookup('when does my cat eat'), lookup('capital of Peru')], [], { env });
  expect(results.map(idsIn)).toEqual([['project/feeding'], []]);
});

test('a model in a folder is used, and a broken one leaves the search to words', async () => {
  const names = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'onnx/model_quantized.onnx'];
  const files = Object.fromEntries(names.map((name) => [`~/mine/${name}`, readFileSync(join(MODEL, name))]));
  const { p, run, headings } = await local({ model: '~/mine' }, files);
  await run(['knowledge', 'ingest', 'notes.md']);
  expect(await headings('refuelling my vehicle')).toEqual(['Garage']);
  p.write('~/mine/onnx/model_quantized.onnx', 'not a model');
  expect(await run(['knowledge', 'search', 'petrol'])).toMatchObject({
    stdout: expect.stringContaining('Garage'),
    stderr: expect.stringContaining('Searching by words alone. ~/mine could not be run'),
  });
});

test.runIf(process.platform === 'linux')(
  'the terminal takes keys while it embeds, Esc stops that, and the model ends with the session',
  async () => {
    const long = Array.from({ length: 5000 }, (_none, at) => `# Part ${at}\n${'Some words here. '.repeat(50)}\n`);
    const { p } = await local({}, { 'long.md': long.join('') });
    const t = await readyTerminal(p, [], { env, cols: 60 });
    const children = () =>
      readFileSync(`/proc/${t.child.pid}/task/${t.child.pid}/children`, 'utf8').match(/\d+/g) ?? [];
    const worker = () =>
      children().find((pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('transformers'));
    t.say('/knowledge ingest long.md');
    await t.sees(/Embedding [1-9]\d* of/);
    const first = worker();
    expect(first).toBeDefined();
    t.type('still here');
    await t.sees('› still here');
    t.type(KEYS.escape);
    await until(() => !isRunning(first));
    await t.loses(/Embedding \d+ of/);
    t.type(KEYS.ctrl('u'));
    t.say('/knowledge search words');
    await until(worker);
    const second = worker();
    t.child.kill('SIGHUP');
    await t.exited;
    await until(() => !isRunning(second));
  },
);
