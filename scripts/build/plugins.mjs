import { readFileSync } from 'node:fs';
import { builtinModules } from 'node:module';

/**
 * `import 'node:fs'` reads every export of the module, and so loads streams and promises that may never be used.
 * esbuild would copy every export for each importer, so an importer gets an object that only inherits them.
 */
export const lazyBuiltins = {
  name: 'lazy-builtins',
  setup(bundler) {
    const filter = new RegExp(`^(?:node:.+|${builtinModules.join('|')})$`);
    bundler.onResolve({ filter }, ({ path, kind }) => ({
      path: path.replace(/^node:/, ''),
      namespace: kind === 'require-call' ? 'required' : 'builtin',
    }));
    const real = (path) => `process.getBuiltinModule('node:${path}')`;
    bundler.onLoad({ filter: /./, namespace: 'required' }, ({ path }) => ({
      contents: `module.exports = ${real(path)};`,
    }));
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => {
      const isFunction = typeof process.getBuiltinModule(`node:${path}`) === 'function';
      return { contents: `module.exports = ${isFunction ? real(path) : `Object.create(${real(path)})`};` };
    });
  },
};

/** Changes a dependency as it is bundled. The build fails once a new version no longer fits. */
function patch(name, filter, edits) {
  const edited = (source, [pattern, replacement]) => {
    const result = source.replace(pattern, replacement);
    if (result === source) throw new Error(`The patch "${name}" no longer finds ${pattern}.`);
    return result;
  };
  const load = ({ path }) => ({ contents: edits.reduce(edited, readFileSync(path, 'utf8')) });
  return { name, setup: (bundler) => bundler.onLoad({ filter }, load) };
}

export const patches = [
  // It logs what it can't decode, and harness prints nothing of its own accord.
  patch('quiet image library', /photon_rs\.js$/, [[/^/, 'const console = { error() {}, log() {} };\n']]),
  // It is always handed a parsed page, so its own parser would be dead weight.
  patch('one HTML parser', /turndown\.\w+\.js$/, [[/require\('@mixmark-io\/domino'\)/, 'undefined']]),
  // Pages are never drawn, and a program that uses the library may have this native package installed.
  patch('no canvas', /linkedom[\\/]commonjs[\\/]canvas\.cjs$/, [
    [/require\('canvas'\)/, "require('./canvas-shim.cjs')"],
  ]),
  // Making these takes longer than all the rest of the first screen, which needs none of them.
  patch('lazy Unicode tables', /pi-tui[\\/]dist[\\/]utils\.js$/, [
    [
      /^const (\w+) = (new Intl\.Segmenter.*);$/gm,
      'const $1 = { segment(text) { return (this.real ??= $2).segment(text); } };',
    ],
    // The table of emoji sequences alone takes 50 ms, and a single character does not need it.
    [/rgiEmojiRegex\.test\(segment\)/, '([...segment].length === 1 ? /\\p{Emoji_Presentation}/u.test(segment) : $&)'],
    [
      /^const (\w+) = \/(\^.*\$)\/v;$/gm,
      (_line, name, source) =>
        `const ${name} = { test(text) { return (this.real ??= RegExp(${JSON.stringify(source)}, 'v')).test(text); } };`,
    ],
  ]),
];
