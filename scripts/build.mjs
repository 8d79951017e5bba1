// Bundles src/ into dist/. What is imported with `import()` becomes a chunk that is only read when used.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const PHOTON = join(root, 'node_modules/@silvia-odwyer/photon-node');

/** `import 'node:fs'` reads every export of the module, and so loads streams and promises that may never be used. */
const lazyBuiltins = {
  name: 'lazy-builtins',
  setup(bundler) {
    const filter = new RegExp(`^(?:node:.+|${builtinModules.join('|')})$`);
    bundler.onResolve({ filter }, ({ path }) => ({ path: path.replace(/^node:/, ''), namespace: 'builtin' }));
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule('node:${path}');`,
    }));
  },
};

/** The image library logs what it can't decode, and harness prints nothing of its own accord. */
const quietPhoton = {
  name: 'photon',
  setup(bundler) {
    bundler.onLoad({ filter: /photon_rs\.js$/ }, ({ path }) => ({
      contents: `const console = { error() {}, log() {} };\n${readFileSync(path, 'utf8')}`,
    }));
  },
};

function bundle(name, entry) {
  return build({
    absWorkingDir: root,
    entryPoints: { [name]: entry },
    outdir: dist,
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.20',
    mainFields: ['module', 'main'],
    external: ['@vscode/ripgrep'],
    define: { __dirname: 'import.meta.dirname' },
    loader: { '.md': 'text' },
    minifySyntax: true,
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: 'none',
    metafile: true,
    plugins: [lazyBuiltins, quietPhoton],
  });
}

function licenceNotices(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));
    const file = readdirSync(join(root, folder)).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(root, folder, file), 'utf8').trim() : ''}`;
  });
  const catalogue = readFileSync(join(root, 'src/models/catalogue/NOTICE'), 'utf8').trim();
  return `${[...notices, catalogue].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}

rmSync(dist, { recursive: true, force: true });
// Built apart, so that the command's start-up path is not cut into the pieces that it shares with the library.
const results = await Promise.all([bundle('main', 'src/cli/main.ts'), bundle('index', 'src/sdk/index.ts')]);
copyFileSync(join(PHOTON, 'photon_rs_bg.wasm'), join(dist, 'chunks/photon_rs_bg.wasm'));
writeFileSync(
  join(dist, 'NOTICES.txt'),
  licenceNotices(results.flatMap(({ metafile }) => Object.keys(metafile.inputs))),
);
chmodSync(join(dist, 'main.js'), 0o755);

const tsc = join(dirname(fileURLToPath(import.meta.resolve('typescript/package.json'))), 'bin/tsc');
execFileSync(process.execPath, [tsc, '--noCheck'], { cwd: root, stdio: 'inherit' });
