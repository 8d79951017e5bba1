// Installs and builds whatever is missing or out of date. It needs nothing installed, and keeps standard output clean.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

function fingerprint(...paths) {
  const hash = createHash('sha256').update(process.version);
  for (const path of paths.map((name) => join(root, name))) {
    const files = statSync(path).isDirectory()
      ? readdirSync(path, { recursive: true })
          .sort()
          .map((name) => join(path, name))
      : [path];
    for (const file of files)
      if (statSync(file).isFile()) hash.update(file.slice(root.length)).update(readFileSync(file));
  }
  return hash.digest('hex');
}

/** Runs `command` unless the stamp says that it has already been run on these inputs. */
function step({ doing, stamp, inputs, command: [program, ...args], force }) {
  const path = join(root, stamp);
  const wanted = fingerprint(...inputs);
  if (!force && existsSync(path) && readFileSync(path, 'utf8') === wanted) return;
  console.error(`${doing}…`);
  const shell = program === 'npm' && process.platform === 'win32';
  const { status } = spawnSync(program, args, { cwd: root, stdio: ['ignore', 2, 2], shell });
  if (status !== 0) {
    console.error(`${doing} failed; the cause is above.`);
    process.exit(1);
  }
  writeFileSync(path, wanted);
}

/** Under another npm, as in `npm install --global` or `npm pack --dry-run`, its flags would be inherited. */
const HERE = ['--global=false', '--location=project', '--dry-run=false'];

const install = {
  doing: 'Installing',
  stamp: 'node_modules/.installed',
  inputs: ['package-lock.json'],
  command: ['npm', 'ci', '--include=dev', '--include=optional', '--ignore-scripts', '--no-audit', '--no-fund', ...HERE],
};
const build = {
  doing: 'Building',
  stamp: 'dist/.built',
  inputs: ['package-lock.json', 'tsconfig.json', 'scripts/build', 'src', 'docs'],
  command: [process.execPath, 'scripts/build/index.mjs'],
  force: process.argv.includes('--rebuild'),
};

if (process.argv.includes('--installed')) writeFileSync(join(root, install.stamp), fingerprint(...install.inputs));
else for (const one of [install, build]) step(one);
