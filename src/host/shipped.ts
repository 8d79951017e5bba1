import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The path of something that the build puts beside the running bundle. */
export function shippedPath(name: string): string {
  // The command's launcher gives a path in place of a URL.
  const bundle = import.meta.url;
  return join(dirname(bundle.startsWith('file:') ? fileURLToPath(bundle) : bundle), name);
}
