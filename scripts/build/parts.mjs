// The archive of what loads late. src/host/shipped.ts reads it, and says why there is one.
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Four bytes for the length of an index in JSON, the index of offsets and lengths, and the contents. */
export function writeArchive(path, files) {
  const index = {};
  let offset = 0;
  for (const [name, { length }] of files) {
    index[name] = [offset, length];
    offset += length;
  }
  const indexBytes = Buffer.from(JSON.stringify(index));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(indexBytes.length);
  writeFileSync(path, Buffer.concat([length, indexBytes, ...files.map(([, bytes]) => bytes)]));
}

/** Moves these files and folders of `dist` into the archive. */
export function packParts(dist, names) {
  const filesOf = (name) =>
    statSync(join(dist, name)).isDirectory()
      ? readdirSync(join(dist, name)).flatMap((entry) => filesOf(`${name}/${entry}`))
      : name;
  const files = names.flatMap(filesOf);
  writeArchive(
    join(dist, 'parts.bin'),
    files.sort().map((file) => [file, readFileSync(join(dist, file))]),
  );
  for (const name of names) rmSync(join(dist, name), { recursive: true });
}

/** The image library reads its WebAssembly from a file beside it, and is handed the bytes instead. */
export const inlineWasm = {
  name: 'inline-wasm',
  setup(bundler) {
    bundler.onResolve({ filter: /^fs$/ }, ({ importer, resolveDir }) =>
      importer.endsWith('photon_rs.js') ? { path: 'fs', namespace: 'wasm', pluginData: resolveDir } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'wasm' }, ({ pluginData }) => ({
      contents: "exports.readFileSync = () => require('./photon_rs_bg.wasm');",
      resolveDir: pluginData,
    }));
    bundler.onLoad({ filter: /\.wasm$/ }, ({ path }) => ({ contents: readFileSync(path), loader: 'binary' }));
  },
};
