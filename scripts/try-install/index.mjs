// Installs harness as users do, outside the checkout: from a tarball and from git, as a command and as a library. Each
// is installed by one Node and then run by both, which also tries a compiled form that another Node has made.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { checkCommand, checkContents, checkLibrary, compileProgram } from './checks.mjs';
import { NPM_ENV, nodeOf, npm, ROOT, run, scratch } from './tools.mjs';

async function makeTarball() {
  const folder = scratch('tarball');
  const [{ filename, files }] = JSON.parse(await npm(process.execPath, ['pack', '--json', ROOT], folder));
  checkContents(files, ROOT);
  return join(folder, filename);
}

/** Of the files as they are now, committed or not. With `isBuilt`, there is nothing left to fetch or to build. */
async function makeRepository({ isBuilt }) {
  const folder = scratch('repository');
  const left = ['.git', 'node_modules', join('evals', 'out'), isBuilt ? '.gitignore' : 'dist'];
  cpSync(ROOT, folder, { recursive: true, filter: (path) => !left.includes(relative(ROOT, path)) });
  if (isBuilt) {
    const { devDependencies: _, ...manifest } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
    cpSync(join(ROOT, 'node_modules/.installed'), join(folder, 'node_modules/.installed'));
  }
  const git = ['git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '--all'], ['commit', '--quiet', '--message=Try']])
    await run(process.execPath, [...git, ...args], folder);
  return `git+${pathToFileURL(folder)}`;
}

const [tarball, repository, second, ...nodes] = await Promise.all([
  makeTarball(),
  makeRepository({ isBuilt: false }),
  // A build from git is most of the work, so only the command's install does one, unless --full is given.
  makeRepository({ isBuilt: !process.argv.includes('--full') }),
  nodeOf('20.20.2'),
  nodeOf('24.24.0'),
]);

async function asCommand(source, installer) {
  const prefix = scratch('prefix');
  const harness = join(prefix, 'bin/harness');
  await npm(installer, ['install', '--global', '--prefix', prefix, source], prefix);
  const update = (...args) => run(installer, [harness, 'update', ...args], prefix, NPM_ENV);
  assert.equal(await update('--check'), `Up to date with ${source}.`);
  if (source === tarball) assert.match(await update(), /^Installed harness/);
  for (const node of nodes) await checkCommand(node, harness);
}

async function asLibrary(source, installer) {
  const project = scratch('dependent');
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  await npm(installer, ['install', source], project);
  await compileProgram(installer, project);
  for (const node of nodes) await checkLibrary(node, project);
}

const [node20, node24] = nodes;
const cases = {
  'the command, from git': () => asCommand(repository, node24),
  'the library, from git': () => asLibrary(second, process.execPath),
  'the command, from the tarball': () => asCommand(tarball, node20),
  'the library, from the tarball': () => asLibrary(tarball, node24),
};
await Promise.all(
  Object.entries(cases).map(async ([name, tryIt]) => {
    try {
      await tryIt();
      console.log(`Works on Node 20 and 24: ${name}`);
    } catch (error) {
      console.error(`FAILED: ${name}\n${error.stack}`);
      process.exitCode = 1;
    }
  }),
);
