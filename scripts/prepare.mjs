// npm runs this before it packs or links the package, in its clone of a git URL, and after an install in the checkout.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = realpathSync(fileURLToPath(new URL('..', import.meta.url)));
const { env } = process;
const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';
const leadsHere = (path = '') => existsSync(path) && realpathSync(path) === root;

function node(...args) {
  const { status } = spawnSync(process.execPath, args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(1);
}

const modules = process.platform === 'win32' ? 'node_modules' : 'lib/node_modules';
const globalFolder = join(env.npm_config_global_prefix ?? '', modules, 'harness-code');

if (isGlobal && env._PACOTE_NO_PREPARE_ && leadsHere(globalFolder)) {
  // To prepare a clone, npm runs `npm install` in it, and that inherits --global. So it has put a link to the clone,
  // which is about to be deleted, in place of the folder that the first npm is filling. A copy takes the link's place.
  unlinkSync(globalFolder);
  mkdirSync(globalFolder, { recursive: true });
  node('scripts/ready.mjs');
  node(env.npm_execpath, 'install', '--global', '--install-links', '--ignore-scripts', '--no-audit', root);
} else if (!isGlobal && ['ci', 'install'].includes(env.npm_command) && leadsHere(env.npm_config_local_prefix)) {
  // Whatever needs the build makes it, and need not install again.
  if (existsSync(join(root, 'node_modules/esbuild'))) node('scripts/ready.mjs', '--installed');
} else {
  node('scripts/ready.mjs');
}
