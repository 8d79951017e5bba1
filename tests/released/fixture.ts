// Unpacks the state that release 0.1.0 wrote into a scratch project and home.
import { createHash } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DatabaseSync } from '@photostructure/sqlite';
import { project } from '../support/project.ts';

/** By path, each file's `mode`, and its `lines` or, if it is binary, its `gzip` in base64. */
const FILES = JSON.parse(readFileSync(new URL('state-0.1.0.json', import.meta.url), 'utf8'));

/** The folder that held `project` and `home` when the release ran. */
const OLD_BASE = '/tmp/released';

/**
 * What the release called a project's sessions, trust, checkpoints, and memory and knowledge.
 * The rules are written out, not imported from src/, so that a change to them there fails these tests.
 */
function storedNames(cwd) {
  const hash = createHash('sha256').update(cwd).digest('hex');
  const readable = cwd
    .replace(/[^A-Za-z0-9]+/g, '-')
    .slice(-60)
    .replace(/^-/, '');
  return [
    `projects/${readable}-${hash.slice(0, 8)}`,
    `trust/${hash.slice(0, 32)}`,
    `checkpoints/${hash.slice(0, 16)}`,
    `project-${hash.slice(0, 12)}`,
  ];
}

/** A `project` as the release left it. Its `run` sets no variables, so the model and the key come from that state. */
export async function releasedProject(script = []) {
  const p = await project({ script });
  const base = dirname(p.cwd);
  const names = storedNames(p.cwd);
  const { port } = new URL(p.model.url);
  const moved = (text) =>
    storedNames(`${OLD_BASE}/project`)
      .reduce((result, name, at) => result.replaceAll(name, names[at]), text)
      .replaceAll(OLD_BASE, base)
      .replace(/(?<=127\.0\.0\.1[:_])PORT/g, port);

  for (const [name, { mode, lines, gzip }] of Object.entries(FILES)) {
    const path = `${base}/${moved(name)}`;
    p.write(path, lines ? moved(lines.join('\n')) : gunzipSync(Buffer.from(gzip, 'base64')));
    chmodSync(path, mode);
    if (/\/knowledge\/.*\/index\.db$/.test(name)) moveLibrary(path, base);
  }
  return { ...p, base, run: (args, options) => p.run(args, { unconfigured: true, ...options }) };
}

function moveLibrary(index, base) {
  const db = new DatabaseSync(index);
  for (const update of [
    'UPDATE sources SET path = replace(path, :old, :base)',
    'UPDATE documents SET path = replace(path, :old, :base), realPath = replace(realPath, :old, :base)',
  ])
    db.prepare(update).run({ old: OLD_BASE, base });
  db.close();
}
