import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { shippedPath } from '../../../sdk/client.ts';

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

/** The page's files by name, which the build puts beside the command. No request's path ever reaches the disk. */
export function readAssets(): Map<string, { type: string; text: string }> {
  const folder = shippedPath('web');
  return new Map(
    readdirSync(folder).map((name) => [
      name,
      {
        type: `${TYPES[extname(name)] ?? 'text/plain'}; charset=utf-8`,
        text: readFileSync(join(folder, name), 'utf8'),
      },
    ]),
  );
}
