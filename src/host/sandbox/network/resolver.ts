// A name server for programs that ignore the proxy. It gives each name a loopback address of its own, so the address
// that a program then connects to tells which host it wants. No question leaves the machine.
import type { Socket as Datagrams } from 'node:dgram';

export const NAME_SERVER = { host: '127.77.0.53', port: 53 };

const MAX_NAMES = 250;
const HEADER_BYTES = 12;
const TYPE_A = 1;
const NO_SUCH_NAME = 3;
/** Reserved domains, which never name a host elsewhere. Projects' tests rely on their failing. */
const NOWHERE = /(?:^|\.)(?:invalid|test|example|local|arpa)$/;

/** `prepare` has the address listened on before anyone learns of it. */
export function serveNames(
  socket: Datagrams,
  prepare: (name: string, address: string) => Promise<unknown>,
  onLookup: (name: string) => void,
): void {
  const known = new Map<string, Promise<string>>();
  const addressOf = async (name: string): Promise<string | undefined> => {
    if (/(?:^|\.)localhost$/.test(name)) return '127.0.0.1';
    if (NOWHERE.test(name) || !/^[\w-]+(?:\.[\w-]+)+$/.test(name)) return undefined;
    onLookup(name);
    const address = `127.77.1.${known.size + 1}`;
    if (!known.has(name) && known.size < MAX_NAMES)
      known.set(
        name,
        prepare(name, address).then(() => address),
      );
    return known.get(name);
  };
  socket.on('error', () => {});
  socket.on('message', (query, { port, address }) => {
    answer(query, addressOf)
      .then((reply) => socket.send(reply, port, address))
      .catch(() => {});
  });
}

/** Rejects for a query that is cut short. */
async function answer(query: Buffer, addressOf: (name: string) => Promise<string | undefined>): Promise<Buffer> {
  const labels: string[] = [];
  let at = HEADER_BYTES;
  for (let length = query.readUInt8(at); length > 0; length = query.readUInt8(at)) {
    labels.push(query.toString('latin1', at + 1, at + 1 + length));
    at += 1 + length;
  }
  const wantsIPv4 = query.readUInt16BE(at + 1) === TYPE_A;
  const address = await addressOf(labels.join('.').toLowerCase());
  // A pointer to the question's name, the type and class, a life of a minute, and four bytes.
  const record =
    address && wantsIPv4 ? [0xc0, 12, 0, TYPE_A, 0, 1, 0, 0, 0, 60, 0, 4, ...address.split('.').map(Number)] : [];
  const flagsAndCounts = [0x81, 0x80 | (address ? 0 : NO_SUCH_NAME), 0, 1, 0, record.length > 0 ? 1 : 0, 0, 0, 0, 0];
  return Buffer.from([...query.subarray(0, 2), ...flagsAndCounts, ...query.subarray(HEADER_BYTES, at + 5), ...record]);
}
