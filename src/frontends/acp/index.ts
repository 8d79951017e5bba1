import { Readable } from 'node:stream';
import { MessageTooLargeError, ndJsonStream } from '@agentclientprotocol/sdk';
import type { ClientOptions } from '../../service/client.ts';
import { onAbort, UsageError } from '../../util/index.ts';
import { agentFor } from './agent.ts';
import { Threads } from './threads.ts';

/** Serves an editor on standard input and output. Once the input ends, so has every session and all that it started. */
export async function runAcp(options: ClientOptions): Promise<void> {
  if (options.resume || options.sessionId)
    throw new UsageError('The editor chooses the session, so leave out --resume, --continue and --session-id.');
  const { stdin, stdout, stderr } = process;
  if (stdin.isTTY)
    stderr.write('harness: Waiting for an editor to speak the Agent Client Protocol. Ctrl+C ends this.\n');

  // Whatever else is printed, as by a user's extension, would break the protocol.
  const { write } = stdout;
  const send = write.bind(stdout);
  stdout.write = stderr.write.bind(stderr);
  const output = new WritableStream<Uint8Array>({
    write: (bytes) => new Promise((resolve) => send(bytes, () => resolve())),
  });

  const threads = new Threads(options);
  const connection = agentFor(threads).connect(
    ndJsonStream(output, Readable.toWeb(stdin) as ReadableStream<Uint8Array>),
  );
  onAbort(options.signal, () => connection.close());
  await connection.closed;
  await threads.closeAll();
  stdout.write = write;
  if (connection.signal.reason instanceof MessageTooLargeError) throw connection.signal.reason;
}
