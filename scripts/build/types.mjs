import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

const IMPORT = /\b(?:from |import\(?\s*)['"](\.[^'"]*)\.ts['"]/g;

/** The type checker declares every source file. This keeps those that `entries` lead to. */
export function pruneTypes(folder, entries) {
  const reached = new Set(entries.map((entry) => join(folder, entry)));
  for (const file of reached)
    for (const [, name] of readFileSync(file, 'utf8').matchAll(IMPORT))
      reached.add(join(dirname(file), `${name}.d.ts`));
  for (const name of readdirSync(folder, { recursive: true }))
    if (name.endsWith('.d.ts') && !reached.has(join(folder, name))) rmSync(join(folder, name));
}
