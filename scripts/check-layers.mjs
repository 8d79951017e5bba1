// Fails when an import points up the layers, from one feature to another, or past the SDK from a front end.

import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';

const LAYERS = [
  'cli',
  'frontends',
  'sdk',
  'features',
  'search',
  'tools',
  'session',
  'permissions',
  'models',
  'config',
  'host',
  'secrets',
  'core',
];
const WITHOUT_IO = ['features', 'tools', 'permissions', 'secrets', 'core'];
const PURE_BUILTINS = ['node:path', 'node:crypto', 'node:buffer', 'node:zlib', 'node:string_decoder', 'node:util'];
const IMPORT = /(?:\bfrom |\bimport\(\s*|^import )'([^']+)'/gm;

function faultOf(file, specifier) {
  const [layer, part] = file.split('/');
  if (!specifier.startsWith('.')) {
    const doesIo = isBuiltin(specifier) && !PURE_BUILTINS.includes(specifier);
    return doesIo && WITHOUT_IO.includes(layer) && 'files and processes are reached through a Host';
  }
  const target = posix.join(posix.dirname(file), specifier);
  const [targetLayer, targetPart] = target.split('/');
  if (!LAYERS.includes(targetLayer)) return 'it lies outside the layers';
  if (LAYERS.indexOf(targetLayer) < LAYERS.indexOf(layer)) return `${targetLayer} is above ${layer}`;
  if (layer === 'frontends' && targetLayer !== layer && targetLayer !== 'sdk') return 'front ends import only the SDK';
  return (
    ['features', 'frontends'].includes(layer) &&
    targetLayer === layer &&
    targetPart !== part &&
    `${layer} do not import each other`
  );
}

const source = new URL('../src/', import.meta.url);
const files = readdirSync(source, { recursive: true }).map((file) => file.replaceAll('\\', '/'));
for (const file of files.filter((name) => /\.tsx?$/.test(name) && !name.endsWith('.d.ts'))) {
  for (const [, specifier] of readFileSync(new URL(file, source), 'utf8').matchAll(IMPORT)) {
    const fault = faultOf(file, specifier);
    if (!fault) continue;
    console.error(`src/${file} may not import ${specifier}: ${fault}.`);
    process.exitCode = 1;
  }
}
