import { readdirSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { until } from '../../support/project.ts';
import { withHub } from './hub.ts';

const WEIGHTS = Buffer.from(Array.from({ length: 300_000 }, (_, at) => at % 251));
const REPOSITORY = {
  'acme/m-GGUF': { 'm-Q8_0.gguf': 'eight', 'm-Q4_K_M.gguf': WEIGHTS, 'mmproj-Q4_K_M.gguf': 'eyes' },
};
const PULL = ['models', 'pull', 'acme/m-GGUF'];
const FILE = 'acme/m-GGUF/m-Q4_K_M.gguf';
const isWhole = (p) => p.read(p.shelved(FILE), null).equals(WEIGHTS);
const ALTERNATIVES = /--model .* GGUF file.*--provider ollama.*harness login/;

describe('harness models', () => {
  test('pull states the size first, and the model is then listed and can be removed', async () => {
    const p = await withHub(REPOSITORY);
    const { status, stderr } = await p.run(PULL);
    expect(status).toBe(0);
    expect(stderr).toMatch(/^harness: acme\/m-GGUF is a download of 293 KB from .*\nDownloading m-GGUF: 0% of 293 KB/);
    expect(isWhole(p)).toBe(true);
    expect((await p.run(['models'])).stdout).toMatch(/acme\/m-GGUF\/m-Q4_K_M\.gguf +293 KB/);

    await p.run(PULL);
    expect(p.requests).toHaveLength(1);
    expect((await p.run(['models', 'remove', FILE])).stdout).toMatch(/frees 293 KB/);
    expect(p.exists(p.shelved('acme/m-GGUF'))).toBe(false);
    expect(await p.run(['models', 'remove', FILE])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('is not downloaded'),
    });
  });

  test.each([
    'acme/m-GGUF:q8_0',
    'hf:acme/m-GGUF/m-Q8_0.gguf',
    'https://huggingface.co/acme/m-GGUF/blob/main/m-Q8_0.gguf',
  ])('%s picks that file', async (name) => {
    const p = await withHub(REPOSITORY);
    await p.run(['models', 'pull', name]);
    expect(p.requests.map(({ path }) => path)).toEqual(['m-Q8_0.gguf']);
  });

  test('pull with no name fetches the chosen model, and llama.cpp with it', async () => {
    const p = await withHub(REPOSITORY, {
      files: { '~/.harness-code/config.json': { provider: 'local', model: 'acme/m-GGUF' } },
    });
    await p.run(['models', 'pull']);
    expect([isWhole(p), readdirSync(p.path('~/.harness-code/runtimes')).length]).toEqual([true, 1]);
  });

  test('a misspelt provider is an error, not a list of local models', async () => {
    const { status, stderr } = await (await withHub({})).run(['models', '--provider', 'olama']);
    expect([status, stderr]).toEqual([2, expect.stringContaining('Did you mean ollama?')]);
  });

  test('a split model comes in all its parts', async () => {
    const parts = { 'Q4_0/m-Q4_0-00002-of-00002.gguf': 'two', 'Q4_0/m-Q4_0-00001-of-00002.gguf': 'one' };
    const p = await withHub({ 'acme/m-GGUF': parts });
    expect((await p.run(PULL)).stdout).toMatch(/is in \S+-00001-of-00002\.gguf/);
    expect(p.read(p.shelved('acme/m-GGUF/Q4_0/m-Q4_0-00002-of-00002.gguf'))).toBe('two');
  });

  test.each([
    ['acme/m-GGUF:Q2_K', /has no Q2_K\. It has m-Q8_0\.gguf, m-Q4_K_M\.gguf/],
    ['qwen3.5-4', /not a local model\. Did you mean qwen3\.5-4b\?/],
    ['./absent.gguf', /There is no file .*absent\.gguf/],
    ['acme/../m', /not a local model/],
  ])('%s is refused with the reason', async (name, reason) => {
    const { status, stderr } = await (await withHub(REPOSITORY)).run(['models', 'pull', name]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(reason)]);
  });

  test('removing one file, finished or not, leaves the others', async () => {
    const folder = '~/.harness-code/models/acme/m-GGUF';
    const files = { [`${folder}/m-Q8_0.gguf`]: 'whole', [`${folder}/m-Q4_0.gguf.0123456789ab.partial`]: 'half' };
    const p = await withHub({}, { files });
    expect((await p.run(['models', 'remove', 'acme/m-GGUF:Q2_K'])).status).toBe(2);
    expect((await p.run(['models', 'remove', 'acme/m-GGUF/m-Q4_0.gguf'])).stdout).toContain('frees 4 bytes');
    expect(readdirSync(p.path(folder))).toEqual(['m-Q8_0.gguf']);
  });

  test("a file of the user's own is never removed", async () => {
    const p = await withHub({}, { files: { 'mine.gguf': 'x' } });
    expect((await p.run(['models', 'remove', 'mine.gguf'])).status).toBe(2);
    expect(p.exists('mine.gguf')).toBe(true);
  });
});

describe('a download', () => {
  test('goes on after a cut connection', async () => {
    const folder = () => p.path('~/.harness-code/models');
    const isBegun = () =>
      readdirSync(folder(), { recursive: true }).some(
        (name) => name.endsWith('.partial') && statSync(`${folder()}/${name}`).size > 0,
      );
    const cut = (response) => until(isBegun).then(() => response.socket.end());
    const serve = ({ response, bytes, from }) =>
      from === 0 && response.write(bytes.subarray(0, 100_000), () => cut(response)) !== undefined;
    const p = await withHub(REPOSITORY, { serve });
    await p.run(PULL);
    expect(p.requests.at(-1).from).toBeGreaterThan(0);
    expect(isWhole(p)).toBe(true);
  });

  test.each([206, 200])('goes on after a kill, from a server that answers %i', async (status) => {
    const serve = ({ response, bytes, from }) => {
      if (from === 0) response.write(bytes.subarray(0, 100_000));
      else if (status === 200) response.writeHead(200).end(bytes);
      return from === 0 || status === 200;
    };
    const p = await withHub(REPOSITORY, { serve });
    const { child, ended } = p.start(PULL);
    const folder = p.path(p.shelved('acme/m-GGUF'));
    await until(
      () => p.exists(folder) && readdirSync(folder).some((name) => statSync(`${folder}/${name}`).size === 100_000),
    );
    child.kill('SIGKILL');
    await ended;
    expect((await p.run(['models'])).stdout).toMatch(/acme\/m-GGUF\/m-Q4_K_M\.gguf +98 KB +Unfinished/);
    expect((await p.run(PULL)).stderr).toContain('a download of 195 KB');
    expect([p.requests.at(-1).from, isWhole(p)]).toEqual([100_000, true]);
  });

  test('that fails its checksum is deleted', async () => {
    const p = await withHub(REPOSITORY, {
      serve: ({ response, bytes }) => response.end(Buffer.from(bytes).fill(7, 5, 6)),
    });
    expect(await p.run(PULL)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('did not match its checksum'),
    });
    expect(readdirSync(p.path(p.shelved('acme/m-GGUF')))).toEqual([]);
  });

  test('gives HF_TOKEN to the hub, and not to the server that it redirects to', async () => {
    const p = await withHub(REPOSITORY);
    await p.run(PULL, { HF_TOKEN: 'made-up' });
    expect([p.tokens.at(-1), p.requests[0].token]).toEqual(['Bearer made-up', undefined]);
  });

  test('is made once for two processes', async () => {
    const p = await withHub(REPOSITORY);
    const runs = await Promise.all([p.run(PULL), p.run(PULL)]);
    expect([runs.map(({ status }) => status), p.requests.length, isWhole(p)]).toEqual([[0, 0], 1, true]);
  });

  test('takes no file whose name leads out of its folder', async () => {
    const p = await withHub({ 'acme/m-GGUF': { '../../../m-Q4_K_M.gguf': 'x' } });
    expect((await p.run(PULL)).stderr).toContain('has no GGUF file');
  });
});

describe('--provider local', () => {
  const ask = (model) => ['--provider', 'local', ...(model ? ['--model', model] : []), '-p', 'hi'];
  const HUGE = { list: (entries) => entries.map((entry) => ({ ...entry, size: 2 ** 50 })) };

  test('with no network, disk or memory, it says which and what else to try', async () => {
    const p = await withHub(REPOSITORY, HUGE);
    const closed = await withHub({});
    closed.model.close();
    const failures = [
      [await p.run(ask('acme/m-GGUF'), { HF_ENDPOINT: closed.model.url }), /Could not reach 127\.0\.0\.1/],
      [await p.run(PULL), /needs [\d.]+ GB of disk/],
      [await p.run(ask('acme/m-GGUF')), /takes over [\d.]+ GB of memory/],
    ];
    for (const [{ status, stderr }, cause] of failures) {
      expect(status).toBe(1);
      expect(stderr).toMatch(cause);
      expect(stderr).toMatch(ALTERNATIVES);
    }
    expect(p.requests).toEqual([]);
  });

  test('with no model named, it takes the best that the hub gives out', async () => {
    const p = await withHub({ 'unsloth/Qwen3.5-0.8B-GGUF': { 'Qwen3.5-0.8B-Q8_0.gguf': 'small' } });
    expect((await p.run(['models', 'pull'])).stdout).toMatch(/^qwen3\.5-0\.8b is in /);
    expect((await p.run(['models'])).stdout).toMatch(/\* +qwen3\.5-0\.8b +2 GB +5 bytes/);
  });

  test("a failed install of llama.cpp gives npm's reason, and leaves nothing", async () => {
    const files = { 'm.gguf': 'x', 'bin/npm': '#!/bin/sh\necho "npm error no route" >&2; exit 1\n' };
    const p = await withHub({}, { files });
    const { stderr } = await p.run(ask('m.gguf'));
    expect(stderr).toMatch(/npm could not install node-llama-cpp: no route\. Instead/);
    expect(readdirSync(p.path('~/.harness-code/runtimes'))).toEqual([]);
  });

  test('a project that is not trusted cannot choose what is downloaded', async () => {
    const p = await withHub(REPOSITORY, { files: { '.harness-code/config.json': { model: 'acme/m-GGUF' } } });
    expect(await p.run(ask())).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("This project's settings choose"),
    });
    expect(p.tokens).toEqual([]);
  });
});
