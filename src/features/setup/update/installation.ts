// How this copy of harness was installed, as far as the disk tells.

import { basename, dirname, join } from 'node:path';
import { shippedPath } from '../../../plugin/files.ts';
import type { Context, Host } from '../../../plugin/index.ts';
import { isObject, type JsonObject, tryParseJson, withoutPasswords } from '../../../util/index.ts';
import { PACKAGE, type Source, sourceOf, specOf } from './source.ts';

/** scripts/record-source.mjs writes the same, when npm installs harness. */
const RECORD = 'dist/source.json';
const RECORD_VERSION = 1;
const OTHER_LOCKFILES = ['yarn.lock', 'pnpm-lock.yaml', 'bun.lock', 'bun.lockb'];

export interface Packaged {
  kind: 'global' | 'dependency';
  root: string;
  /** npm's prefix, or the project that depends on harness. */
  owner: string;
  source?: Source;
  /** The commit, or the tarball's integrity hash. */
  revision?: string;
}

export type Installation = Packaged | { kind: 'checkout'; root: string };

export async function readJson(path: string, host: Host): Promise<JsonObject | undefined> {
  const value = await host.readFile(path).then(
    (bytes) => tryParseJson(Buffer.from(bytes).toString()),
    () => undefined,
  );
  return isObject(value) ? value : undefined;
}

export async function findInstallation({ local, setup }: Context): Promise<Installation> {
  const root = shippedPath('..');
  if (await local.stat(join(root, 'scripts/ready.mjs'))) return { kind: 'checkout', root };

  const above = dirname(dirname(root));
  const manifest = await readJson(join(above, 'package.json'), local);
  const isWindows = (await local.machine()).platform === 'win32';
  const lockfiles = await local.inspect(OTHER_LOCKFILES.map((name) => join(above, name)));
  const isNpms = manifest ? !lockfiles.some(Boolean) : isWindows || basename(above) === 'lib';
  if (basename(dirname(root)) !== 'node_modules' || !isNpms)
    throw new Error(`npm did not put harness in ${root}. Update it in the way that it was installed.`);

  const stored = await readJson(join(root, RECORD), local);
  const record = stored?.version === RECORD_VERSION ? stored : {};
  const revision = typeof record.revision === 'string' ? record.revision : undefined;
  // A project's own word has the branch or tag, which npm does not pass on to the record.
  const sections = manifest && [manifest.dependencies, manifest.devDependencies, manifest.optionalDependencies];
  const spec = sections ? sections.filter(isObject).find((section) => PACKAGE in section)?.[PACKAGE] : record.source;
  const source = typeof spec === 'string' ? sourceOf(spec, above, setup.home) : undefined;
  return manifest
    ? { kind: 'dependency', root, owner: above, source, revision }
    : { kind: 'global', root, owner: isWindows ? above : dirname(above), source, revision };
}

export function knownSource({ source, root }: Packaged): Source {
  if (source) return source;
  throw new Error(
    `There is no record of a tarball or git URL that ${root} came from. Name one: harness update --from SOURCE.`,
  );
}

export async function recordSource(root: string, source: Source, revision: string | undefined, host: Host) {
  const record = { version: RECORD_VERSION, source: withoutPasswords(specOf(source)), revision };
  await host.writeFile(join(root, RECORD), Buffer.from(`${JSON.stringify(record)}\n`));
}
