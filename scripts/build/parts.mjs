// The archive of what loads late. src/host/shipped.ts reads it, and says why there is one.
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Moves these files and folders of `dist` into the archive. */
export function packParts(dist, names) {
  const files = names.flatMap((name) =>
    statSync(join(dist, name)).isDirectory() ? readdirSync(join(dist, name)).map((file) => `${name}/${file}`) : name,
  );
  const index = {};
  let offset = 0;
  const contents = files.sort().map((file) => {
    const bytes = readFileSync(join(dist, file));
    index[file] = [offset, bytes.length];
    offset += bytes.length;
    return bytes;
  });
  const indexBytes = Buffer.from(JSON.stringify(index));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(indexBytes.length);
  writeFileSync(join(dist, 'parts.bin'), Buffer.concat([length, indexBytes, ...contents]));
  for (const name of names) rmSync(join(dist, name), { recursive: true });
}

/** Goes before the command's code, whose one export is `runShipped`. */
export const VENDOR_LOADER = `
const module = {}, vendors = {};
const requireVendor = (name) => (vendors[name] ??= module.exports.runShipped(name));
const loadVendor = async (name) => {
  const vendor = requireVendor(name);
  return vendor.__esModule ? vendor : { ...vendor, default: vendor };
};`;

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
