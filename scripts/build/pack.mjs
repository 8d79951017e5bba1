// Turns esbuild's chunks into dist/cli.pack, the archive that launcher.cjs runs.
import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { writeArchive } from './parts.mjs';

const IMPORT = /^\s*import\s*(?:\{([^}]*)\}\s*from\s*)?"\.\/([^"]+)";/;
const EXPORT = /export\s*\{([^}]*)\};\s*$/;
const EXPORT_DEFAULT = /export\s+default\s+(\w+\(\s*\));\s*$/;

const pairsIn = (list) => list.split(',').flatMap((item) => (item.trim() ? [item.trim().split(/\s+as\s+/)] : []));

/** A chunk as a function that gives its exports. None is ever assigned again, so they need no live bindings. */
function asFunction(text, idOf) {
  let [head, body] = ['', text];
  for (let found = IMPORT.exec(body); found; found = IMPORT.exec(body)) {
    const names = pairsIn(found[1] ?? '').map((pair) => pair.join(':'));
    head += `${names.length > 0 ? `var{${names}}=` : ''}$load(${idOf(found[2])});`;
    body = body.slice(found[0].length);
  }
  const listed = pairsIn(EXPORT.exec(body)?.[1] ?? '').map((pair) => pair.reverse().join(':'));
  body = body.replace(EXPORT, '');
  const fallback = EXPORT_DEFAULT.exec(body)?.[1];
  body = body
    .replace(EXPORT_DEFAULT, '')
    .replace(/\bimport\(\s*"\.\/((?:[^"\\]|\\\n)+)"\s*\)/g, (_call, name) => `$loadLater(${idOf(name)})`)
    .replace(/\bimport\(/g, '$import(')
    .replace(/[^\0-\x7f]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `function(){${head}${body}\nreturn{${[...listed, ...(fallback ? [`default:${fallback}`] : [])]}}}`;
}

export class Pack {
  /** By a chunk's number, the script that it shares with others. The rest have one each. */
  groups = {};
  /** By script, V8's compiled form. */
  compiled = new Map();
  #functions;
  #entry;

  constructor(outputFiles, entry) {
    const names = outputFiles.map(({ path }) => basename(path));
    const idOf = (name) => {
      const id = names.indexOf(name.replaceAll('\\\n', ''));
      if (id === -1) throw new Error(`There is no chunk ${name}.`);
      return id;
    };
    this.#functions = outputFiles.map(({ text }) => asFunction(text, idOf));
    this.#entry = idOf(entry);
  }

  write(path) {
    const members = new Map();
    this.#functions.forEach((code, id) => {
      const name = this.groups[id] ?? `${id}.js`;
      members.set(name, [...(members.get(name) ?? []), `${id}:${code}`]);
    });
    const scripts = Array.from(members, ([name, list]) => [
      name,
      Buffer.from(`(function($load,$loadLater,$import,moduleURL){"use strict";return{${list.join(',\n')}}})`),
    ]);
    const id = scripts.reduce((hash, [, bytes]) => hash.update(bytes), createHash('sha256')).digest('hex');
    const about = { id, node: `${process.version} ${process.arch}`, entry: this.#entry, groups: this.groups };
    writeArchive(path, [
      ['about.json', Buffer.from(JSON.stringify(about))],
      ...scripts,
      ...Array.from(this.compiled, ([name, bytes]) => [`${name}.v8`, bytes]),
    ]);
  }
}
