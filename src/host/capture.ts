import type { Host, SpawnOptions } from '../core/host.ts';
import { OutcomeUnknown } from '../util/index.ts';

const MAX_BYTES = 128 * 1024 * 1024;

/**
 * What a program prints, or `undefined` when it can't be started, ends with another status, or prints too much.
 * One that only reads is run again if the connection is lost, since no answer must not pass for an empty one.
 */
export async function capture(
  host: Host,
  options: Omit<SpawnOptions, 'onOutput'>,
  statuses = [0],
  isRetry = false,
): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const onOutput = (chunk: Uint8Array, stream: string): void => {
    size += chunk.length;
    if (stream === 'stdout' && size <= MAX_BYTES) chunks.push(chunk);
  };
  const exit = await host.spawn({ ...options, onOutput }).then(
    (child) => child.exited,
    () => undefined,
  );
  if (exit?.stoppedBy === 'lost' && options.isReadOnly) {
    if (isRetry) throw new OutcomeUnknown(`The connection was lost twice while ${options.argv[0]} ran.`);
    return capture(host, options, statuses, true);
  }
  return statuses.includes(exit?.code ?? -1) && size <= MAX_BYTES ? Buffer.concat(chunks).toString() : undefined;
}
