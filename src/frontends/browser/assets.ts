import { extname } from 'node:path';
import { readShippedUnder } from '../../service/client.ts';

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

/** The page's files by name, which the build puts beside the command. No request's path ever reaches the disk. */
export function readAssets(): Map<string, { type: string; text: string }> {
  return new Map(
    [...readShippedUnder('web/')].map(([name, bytes]) => [
      name,
      {
        type: `${TYPES[extname(name)] ?? 'text/plain'}; charset=utf-8`,
        text: bytes.toString(),
      },
    ]),
  );
}
