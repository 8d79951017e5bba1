// A scratch project and home, a scripted model, and the built binary to run in them. All is removed after the test.

import { spawn, spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { startEndpoint } from './endpoint/index.mjs';
import { MAIN } from './paths.ts';

export { call } from './endpoint/index.mjs';

export { MAIN, ROOT } from './paths.ts';

export const KEY = 'test-key-0123456789';

/** One for each protocol: Messages, Chat Completions and Responses. */
export const PROVIDERS = ['anthropic', 'openai', 'openai-responses'];
export const BYPASS = '--dangerously-skip-permissions';
/** For a test that a command does not get a key, which would pass anyway if the key were masked. */
export const UNMASKED = ['--settings', '{"secrets":{"enabled":false}}'];

/** A scripted endpoint that fails the test if it is sent what a provider would refuse. */
export async function endpoint(script = [], options = {}) {
  const model = await startEndpoint(script, options);
  onTestFinished(() => {
    model.close();
    expect(model.violations).toEqual([]);
  });
  return model;
}

/** Paths, in `files` and elsewhere, are relative to the project; `~/` is its scratch home. */
export async function project({
  script = [],
  files = {},
  provider = 'anthropic',
  model: id = 'claude-sonnet-5-5',
  aside,
  routes = ['ollama', 'lmstudio', 'llama.cpp', 'vllm'].includes(provider) ? {} : undefined,
} = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'harness-test-')));
  onTestFinished(() => rmSync(base, { recursive: true, force: true, maxRetries: 3 }));
  const [cwd, home, tmp] = ['project', 'home', 'tmp'].map((name) => join(base, name));
  for (const folder of [cwd, home, tmp]) mkdirSync(folder);
  const model = await endpoint(script, { aside, routes });

  const path = (name) => (name.startsWith('~/') ? join(home, name.slice(2)) : resolve(cwd, name));
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(
      path(name),
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content, null, 2),
    );
  };
  for (const [name, content] of Object.entries(files)) write(name, content);

  const cleanEnv = {
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    HOME: home,
    TMPDIR: tmp,
    LANG: 'C.UTF-8',
  };
  const modelEnv = { HARNESS_PROVIDER: provider, HARNESS_BASE_URL: model.url, HARNESS_MODEL: id, HARNESS_API_KEY: KEY };

  /** With `unconfigured`, nothing tells the binary where the model is. `stdin` is what is piped in, or `open`. It finds the `unseen` folders empty. */
  function start(
    args,
    { env = {}, stdin, unconfigured = false, cwd: folder = '.', unseen, wrap = [], main = MAIN } = {},
  ) {
    const [program, ...rest] = [...wrap, ...hiding(unseen), process.execPath, main, ...args];
    const child = spawn(program, rest, {
      cwd: path(folder),
      env: { ...cleanEnv, ...(!unconfigured && modelEnv), ...env },
      stdio: [stdin === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    child.stdin?.on('error', () => {});
    if (stdin !== undefined && stdin !== 'open') child.stdin.end(stdin);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    const ended = new Promise((resolve) =>
      child.on('close', (status, signal) => resolve({ status, signal, ...output })),
    );
    return { child, output, ended };
  }

  /** The paths of the stored sessions. */
  const logs = () => {
    const folder = join(home, '.harness-code/projects');
    const names = existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
    return names.filter((name) => /^[^/]+\/[^/]+\.jsonl$/.test(name)).map((name) => join(folder, name));
  };

  return {
    cwd,
    home,
    model,
    path,
    write,
    start,
    logs,
    cleanEnv,
    modelEnv,
    /** For `runAgent` and `createSession`. */
    options: { provider, baseURL: model.url, apiKey: KEY, model: id, cwd, env: cleanEnv },
    read: (name, encoding = 'utf8') => readFileSync(path(name), encoding),
    exists: (name) => existsSync(path(name)),
    run: (args, options) => start(args, options).ended,
    events: (log = logs()[0]) => jsonLines(readFileSync(log, 'utf8')),
    /** The text of every tool result that the model was sent, in order. */
    results: () => model.requests.at(-1).turns.flatMap(({ role, text }) => (role === 'tool' ? text : [])),
  };
}

/** What to put before a command so that it finds `folders` empty, where this machine allows that. */
function hiding(folders) {
  if (!folders) return [];
  const unshare = ['unshare', '--mount', ...(process.getuid() === 0 ? [] : ['--map-current-user', '--keep-caps'])];
  const script = `${folders.map((folder) => `mount -t tmpfs -o ro none '${folder}'`).join(' && ')} && exec "$@"`;
  const prefix = [...unshare, 'sh', '-c', script, 'sh'];
  return spawnSync(prefix[0], [...prefix.slice(1), 'true']).status === 0 ? prefix : [];
}

/** The scratch folder that a request tells of. */
export const scratchOf = ({ turns }) => /scratch folder.*?: (.*?)<\/note>/.exec(turns[0].text)[1];

export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Waits for something that is bound to happen. The limit only keeps a failure from hanging. */
export const until = (condition) => expect.poll(condition, { timeout: 20_000, interval: 10 }).toBeTruthy();

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return !/^\d+ \(.*\) Z/s.test(existsSync('/proc') ? readFileSync(`/proc/${pid}/stat`, 'latin1') : '');
  } catch {
    return false;
  }
}
