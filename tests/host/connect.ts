import { onTestFinished } from 'vitest';
import { parseAddress } from '../../src/host/remote/address.ts';
import { RemoteHost } from '../../src/host/remote/host.ts';
import { Link } from '../../src/host/remote/link.ts';

export async function connectTo(box) {
  const link = await Link.open(parseAddress(box.origin), { PATH: `${box.bin}:${process.env.PATH}` });
  const host = new RemoteHost(link);
  onTestFinished(async () => {
    await host.close();
    link.close();
  });
  return { host, link, folder: box.project, home: box.home };
}

/** Runs a program to its end. */
export async function run(host, { onChunk, ...options }) {
  const chunks = { stdout: [], stderr: [] };
  const onOutput = (chunk, stream) => {
    chunks[stream].push(chunk);
    onChunk?.();
  };
  const child = await host.spawn({ ...options, onOutput });
  const exit = await child.exited;
  return { ...exit, child, stdout: `${Buffer.concat(chunks.stdout)}`, stderr: `${Buffer.concat(chunks.stderr)}` };
}
