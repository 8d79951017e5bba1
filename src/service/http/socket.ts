import { once } from 'node:events';
import { lstatSync, rmSync } from 'node:fs';
import { connect, type Server } from 'node:net';
import { codeOf } from '../../util/index.ts';

/** The socket is made for its owner alone. It still takes the token, since a confined command may be able to connect. */
export async function listenPrivately(server: Server, path: string): Promise<void> {
  if (await isAbandoned(path)) rmSync(path);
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
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSocket()) return false;
  const probe = connect({ path });
  const fault = await once(probe, 'connect').then(() => undefined, codeOf);
  probe.destroy();
  return fault === 'ECONNREFUSED';
}
