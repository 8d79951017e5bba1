import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const base = realpathSync(mkdtempSync(join(tmpdir(), 'harness-install-')));
process.on('exit', () => rmSync(base, { recursive: true, force: true, maxRetries: 3 }));
// Dying of the signal would skip the clean-up.
process.on('SIGINT', () => process.exit(130));

/** A new folder, outside the checkout. */
export const scratch = (name) => mkdtempSync(join(base, `${name}-`));

const home = join(base, 'home');
mkdirSync(home);

/** Runs with `node` first on the PATH, out of sight of the user's settings and keys. Gives what was printed. */
export async function run(node, [program, ...args], cwd, env = {}) {
  const PATH = `${dirname(node)}${delimiter}${process.env.PATH}`;
  const options = { cwd, env: { PATH, HOME: home, ...env }, timeout: 600_000, maxBuffer: 2 ** 26 };
  const running = promisify(execFile)(program, args, options);
  running.child.stdin.end();
  const { stdout } = await running.catch((error) => {
    throw new Error(`${error.message}${error.killed ? 'It took too long.' : error.stdout}`);
  });
  return stdout.trim();
}

const own = async (key) => (await promisify(execFile)('npm', ['config', 'get', key])).stdout.trim();
const [registry, cache] = await Promise.all(['registry', 'cache'].map(own));
const WAY_OUT = /^(?:NODE_EXTRA_CA_CERTS|(?:https?|no)_proxy)$/i;

/** Of the user's set-up, npm keeps its cache and its way to the registry. */
export const NPM_ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => WAY_OUT.test(name))),
  npm_config_registry: registry,
  npm_config_cache: cache,
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
  npm_config_loglevel: 'error',
};

export const npm = (node, args, cwd) => run(node, ['npm', ...args], cwd, NPM_ENV);

/** The running Node if it is of that line, or else one from npm's `node` package. */
export async function nodeOf(version) {
  if (process.versions.node.split('.')[0] === version.split('.')[0]) return process.execPath;
  const folder = scratch('node');
  await npm(process.execPath, ['install', '--prefix', '.', `node@${version}`], folder);
  return join(folder, 'node_modules/node/bin/node');
}
