// sandbox-runtime confines on macOS. Each command gets a copy of its own, with its own proxy, since in one process it
// can hold only one configuration.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Confinement } from '../../core/confinement.ts';
import { hashOf, isWithin } from '../../util/index.ts';
import { writeWhole } from '../files.ts';

/** Throws when the package is missing. */
export function runtimeFile(name: string): string {
  const manifest = createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime/package.json');
  return join(dirname(manifest), 'dist', name);
}

/** Otherwise a folder such as `[id]` is taken for a pattern. */
const literal = (paths: readonly string[]): object[] => paths.map((path) => ({ path, literal: true }));

/** `folder` must be out of the sandbox's reach: a command that could rewrite the file would confine the next. */
export function runtimePrefix(confinement: Confinement, folder: string): string[] {
  const { writable, readable, hidden, cache, allowedDomains, deniedDomains = [] } = confinement;
  const allowWrite = [...writable, ...(cache ? [cache] : [])];
  // What may not be written wins over what may, and the state folder, which can be protected, has the scratch folder in it.
  const locked = [...confinement.protected, ...(confinement.unrecoverable ?? []), ...hidden].filter(
    (path) => !allowWrite.some((below) => isWithin(path, below)),
  );
  const settings = JSON.stringify({
    network: { allowedDomains, deniedDomains },
    filesystem: {
      denyRead: literal(hidden),
      allowRead: literal([...readable, ...allowWrite].filter((path) => hidden.some((above) => isWithin(above, path)))),
      allowWrite: literal(allowWrite),
      denyWrite: literal(locked),
    },
  });
  const path = join(folder, `${hashOf(settings)}.json`);
  writeWhole(path, settings, 0o600);
  return [process.execPath, runtimeFile('cli.js'), '--settings', path, '--'];
}
