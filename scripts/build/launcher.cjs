#!/usr/bin/env node
// Becomes dist/main.js. It starts the bundle from V8's compiled form, which Node 20 can't do for a module by itself.
// V8 ignores a cache that another version made, and then compiles as usual.
const { readFileSync } = require('node:fs');
const { Script } = require('node:vm');

const filename = `${__dirname}/cli.js`;
let cachedData;
try {
  cachedData = readFileSync(`${__dirname}/cli.cache`);
} catch {
  // Slower, and no more.
}
// The bundle is ASCII, which is read quicker and held in half the memory.
const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
module.exports = script;
script.runInThisContext()(require, (specifier) => import(specifier), filename);
