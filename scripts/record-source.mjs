// npm keeps no record of where a global package came from. It tells only an install script, so this one writes it down
// for `harness update`, which reads it in src/features/setup/update/installation.ts.
import { writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';

const { npm_package_resolved: resolved = '', npm_package_integrity: integrity } = process.env;

if (basename(dirname(process.cwd())) === 'node_modules' && resolved.includes(':')) {
  const [, address = resolved, commit] = /^(git.*)#([\da-f]{40,})$/.exec(resolved) ?? [];
  // Every user of the machine can read the record, so it holds no password.
  const source = address.replace(/^((?:git\+)?https?:\/\/)[^/]*@/, '$1');
  writeFileSync('dist/source.json', `${JSON.stringify({ version: 1, source, revision: commit ?? integrity })}\n`);
}
