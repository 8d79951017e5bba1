// sandbox-runtime confines on macOS, and wherever some hosts may be reached. Each command gets a copy of its own, with
// its own proxy, since in one process it can hold only one configuration.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { hashOf } from '../../core/hash.ts';
import type { Confinement } from '../../core/host.ts';
import { isWithin } from '../../core/paths.ts';
import { writeWhole } from '../files.ts';

export function runtimeCommand(): string[] {
  const manifest = createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime/package.json');
  return [process.execPath, join(dirname(manifest), 'dist/cli.js')];
}

/** `folder` must be out of the sandbox's reach: a command that could rewrite the file would confine the next. */
export function runtimeArguments(confinement: Confinement, folder: string): string[] {
  const { writable, readable, hidden, cache, allowedDomains } = confinement;
  const allowWrite = [...writable, ...(cache ? [cache] : [])];
  const settings = JSON.stringify({
    network: { allowedDomains, deniedDomains: [] },
    filesystem: {
      denyRead: hidden,
      allowRead: [...readable, ...allowWrite].filter((path) => hidden.some((above) => isWithin(above, path))),
      allowWrite,
      denyWrite: confinement.protected,
    },
  });
  const path = join(folder, `${hashOf(settings)}.json`);
  writeWhole(path, settings, 0o600);
  return ['--settings', path, '--'];
}
