// Installs harness as users do, outside the checkout, as a command and as a library: from a tarball, or with --git from
// a repository. Each is installed by one Node and then run by both, which also tries a compiled form that another made.
import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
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

/** Of the files as they are now, committed or not. An install from it fetches every development dependency. */
async function makeRepository() {
  const folder = scratch('repository');
  const left = ['.git', 'node_modules', join('evals', 'out'), 'dist'];
  cpSync(ROOT, folder, { recursive: true, filter: (path) => !left.includes(relative(ROOT, path)) });
  const git = ['git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '--all'], ['commit', '--quiet', '--message=Try']])
    await run(process.execPath, [...git, ...args], folder);
  return `git+${pathToFileURL(folder)}`;
}

const isFromGit = process.argv.includes('--git');
const [source, ...nodes] = await Promise.all([
  isFromGit ? makeRepository() : makeTarball(),
  nodeOf('20.20.2'),
  nodeOf('24.24.0'),
]);

async function asCommand(installer) {
  const prefix = scratch('prefix');
  const harness = join(prefix, 'bin/harness');
  await npm(installer, ['install', '--global', '--prefix', prefix, source], prefix);
  const update = (...args) => run(installer, [harness, 'update', ...args], prefix, NPM_ENV);
  assert.equal(await update('--check'), `Up to date with ${source}.`);
  if (!isFromGit) assert.match(await update(), /^Installed harness/);
  for (const node of nodes) await checkCommand(node, harness);
}

async function asLibrary(installer) {
  const project = scratch('dependent');
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  await npm(installer, ['install', source], project);
  await compileProgram(installer, project);
  for (const node of nodes) await checkLibrary(node, project);
}

const [node20, node24] = nodes;
const cases = isFromGit
  ? { 'the command, from git': () => asCommand(node24), 'the library, from git': () => asLibrary(process.execPath) }
  : {
      'the command, from the tarball': () => asCommand(node20),
      'the library, from the tarball': () => asLibrary(node24),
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
