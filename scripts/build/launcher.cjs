#!/usr/bin/env node
// Becomes dist/main.js. The program is in cli.pack, in pieces that are read when they are first needed. That file stays
// open, so a run keeps the version that it started with even if the installed files are replaced.
const fs = require('node:fs');
const { Script } = require('node:vm');

const pack = fs.openSync(`${__dirname}/cli.pack`, 'r');
const readAt = (position, length) => {
  const bytes = Buffer.allocUnsafe(length);
  fs.readSync(pack, bytes, 0, length, position);
  return bytes;
};
// See parts.mjs for the layout.
const indexLength = readAt(0, 4).readUInt32LE();
const index = JSON.parse(readAt(4, indexLength).latin1Slice());
const read = (name) => index[name] && readAt(4 + indexLength + index[name][0], index[name][1]);
const about = JSON.parse(read('about.json').latin1Slice());

const scripts = new Map();
const bodies = [];
const loaded = [];

/** Node 20 can't start a module from V8's compiled form by itself. The source is ASCII, which takes half the memory. */
function compile(name) {
  const shipped = read(`${name}.v8`);
  const isForThisNode = about.node === `${process.version} ${process.arch}`;
  const kept = shipped && !isForThisNode ? keptPath(name) : undefined;
  const cachedData = kept ? readKept(kept) : shipped;
  const script = new Script(read(name).latin1Slice(), { filename: `${__dirname}/cli.pack/${name}`, cachedData });
  if (kept && script.cachedDataRejected !== false) process.on('exit', () => keep(kept, script));
  scripts.set(name, script);
  // A script that V8 has cached can't import by itself, so it is lent a way.
  const chunks = script.runInThisContext()(
    load,
    async (id) => load(id),
    (url) => import(url),
    __filename,
  );
  for (const id in chunks) bodies[id] = chunks[id];
}

function load(id) {
  if (!bodies[id]) compile(about.groups[id] ?? `${id}.js`);
  loaded[id] ??= bodies[id]();
  return loaded[id];
}

// The compiled form fits one version of Node. Under another, a run leaves its own in the state folder for the next.
function keptPath(name) {
  const state = process.env.HARNESS_HOME || `${process.env.HOME || process.env.USERPROFILE}/.harness-code`;
  return require('node:path').isAbsolute(state) && `${state}/compiled/${process.version}-${process.arch}-${name}`;
}

function readKept(path) {
  try {
    const bytes = fs.readFileSync(path);
    // V8 itself checks no more than the length of the source.
    return bytes.latin1Slice(0, about.id.length) === about.id ? bytes.subarray(about.id.length) : undefined;
  } catch {
    return undefined;
  }
}

function keep(path, script) {
  try {
    const folder = require('node:path').dirname(path);
    if (!fs.existsSync(folder)) fs.mkdirSync(folder, { mode: 0o700 });
    fs.writeFileSync(`${path}.${process.pid}`, Buffer.concat([Buffer.from(about.id), script.createCachedData()]), {
      flush: true,
    });
    fs.renameSync(`${path}.${process.pid}`, path);
  } catch {
    // Slower next time, and no more.
  }
}

module.exports = { scripts, loaded };
load(about.entry);
