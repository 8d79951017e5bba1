import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

const { dependencies } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
const IMPORT = /(?:^(?:import|export|\}).* from |\bimport\(?\s*)['"]([^'"]+)['"]/gm;

/**
 * The type checker declares every source file. This keeps those that `entries` lead to.
 * Bundled packages are not installed beside harness, so the types of the shell's syntax tree are shipped with ours.
 */
export function pruneTypes(folder, entries) {
  copyFileSync(new URL('types.d.ts', import.meta.resolve('unbash')), join(folder, 'unbash.d.ts'));
  const reached = new Set(entries.map((entry) => join(folder, entry)));
  for (const file of reached) {
    const copy = `./${relative(dirname(file), folder).replaceAll('\\', '/')}/unbash.ts`;
    const text = readFileSync(file, 'utf8').replaceAll("from 'unbash'", `from '${copy}'`);
    writeFileSync(file, text);
    for (const [, name] of text.matchAll(IMPORT)) {
      if (name.startsWith('.')) reached.add(join(dirname(file), name.replace(/ts$/, 'd.ts')));
      else if (!name.startsWith('node:') && !dependencies[name])
        throw new Error(`${file} needs the types of ${name}, which users lack.`);
    }
  }
  for (const name of readdirSync(folder, { recursive: true }))
    if (name.endsWith('.d.ts') && !reached.has(join(folder, name))) rmSync(join(folder, name));
}
