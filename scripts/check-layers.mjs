// Fails when an import points up the layers, closes a circle, or gives a feature more than a user's extension could have.

import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';

const LAYERS =
  `index.ts cli frontends service features plugin runtime session tools permissions models config host secrets
  core util`.split(/\s+/);
const WITHOUT_IO = ['features', 'tools', 'permissions', 'secrets', 'core', 'util'];
const PURE_BUILTINS = ['node:path', 'node:crypto', 'node:buffer', 'node:zlib', 'node:string_decoder', 'node:util'];
/** What the package exports. */
const PUBLISHED = /^(?:util\/index|plugin\/(?:index|files|net|providers|rules|settings|shell))\.ts$/;
const IMPORT = /(?:\bfrom |\bimport\(\s*|^import )'([^']+)'/gm;

function faultOf(file, specifier) {
  const [layer, part, feature] = file.split('/');
  if (!specifier.startsWith('.')) {
    const doesIo = isBuiltin(specifier) && !PURE_BUILTINS.includes(specifier);
    // SQLite opens its files itself, on this machine.
    const mayDoIo = !WITHOUT_IO.includes(layer) || file.startsWith('features/context/shared/search/');
    return doesIo && !mayDoIo && 'files and processes are reached through a Host';
  }
  const target = posix.join(posix.dirname(file), specifier);
  const [targetLayer] = target.split('/');
  if (!LAYERS.includes(targetLayer)) return 'it lies outside the layers';
  if (LAYERS.indexOf(targetLayer) < LAYERS.indexOf(layer)) return `${targetLayer} is above ${layer}`;
  const isUnder = (...folders) => folders.some((folder) => target.startsWith(`${folder}/`));
  if (layer === 'features')
    return (
      !isUnder(`features/${part}/${feature}`, `features/${part}/shared`) &&
      !PUBLISHED.test(target) &&
      "a feature imports only what the package exports, and its group's shared folder"
    );
  // The stream answers in the JSON that print writes.
  const own = [`frontends/${part}`, ...(part === 'stream' ? ['frontends/print'] : [])];
  return layer === 'frontends' && !isUnder(...own, 'service', 'util') && 'a front end imports only service/ and util/';
}

const source = new URL('../src/', import.meta.url);
const files = readdirSync(source, { recursive: true }).map((file) => file.replaceAll('\\', '/'));
const importsOf = new Map(
  files
    .filter((file) => /\.tsx?$/.test(file) && !file.endsWith('.d.ts'))
    .map((file) => [
      file,
      Array.from(readFileSync(new URL(file, source), 'utf8').matchAll(IMPORT), ([, name]) => name),
    ]),
);
const finished = new Set();

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}

/** Imports of types and imports on first use count too. */
function check(file, importers) {
  if (importers.includes(file))
    return fail(`An import circle: ${[...importers.slice(importers.indexOf(file)), file].join(' > ')}`);
  if (finished.has(file)) return;
  for (const specifier of importsOf.get(file) ?? []) {
    const fault = faultOf(file, specifier);
    if (fault) fail(`src/${file} may not import ${specifier}: ${fault}.`);
    if (specifier.startsWith('.')) check(posix.join(posix.dirname(file), specifier), [...importers, file]);
  }
  finished.add(file);
}

for (const file of importsOf.keys()) check(file, []);
