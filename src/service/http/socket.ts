import { once } from 'node:events';
import { existsSync, lstatSync, rmSync } from 'node:fs';
import { connect, type Server } from 'node:net';
import { dirname } from 'node:path';
import { codeOf } from '../../util/index.ts';

/** The socket is made for its owner alone. It still takes the token, since a confined command may be able to connect. */
export async function listenPrivately(server: Server, path: string): Promise<void> {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (found && !found.isSocket()) throw new Error('a file or folder has that name');
  if (!existsSync(dirname(path))) throw new Error('its folder does not exist');
  if (found && (await isAbandoned(path))) rmSync(path);
  const mask = process.umask(0o177);
  try {
    server.listen({ path });
  } finally {
    process.umask(mask);
  }
  await once(server, 'listening');
}

/** A server that was killed leaves its socket behind. */
async function isAbandoned(path: string): Promise<boolean> {
  const probe = connect({ path });
  const fault = await once(probe, 'connect').then(() => undefined, codeOf);
  probe.destroy();
  return fault === 'ECONNREFUSED';
}
