import type { IncomingMessage } from 'node:http';
import { depthFault, findFault, type Infer, type Schema, tryParseJson } from '../../util/index.ts';
import { Refusal } from './refusal.ts';

/** A request's JSON, once it is known to fit the limit and the schema. */
export async function readBody<const S extends Schema>(
  request: IncomingMessage,
  schema: S,
  maxMegabytes = 1,
): Promise<Infer<S>> {
  if (!/^application\/json\b/i.test(request.headers['content-type'] ?? ''))
    throw new Refusal(415, 'The body must be application/json.');
  const assertFits = (bytes: number): void => {
    if (bytes > maxMegabytes * 2 ** 20) throw new Refusal(413, `That is over the limit of ${maxMegabytes} MB.`);
  };
  assertFits(Number(request.headers['content-length']));
  const chunks: Buffer[] = [];
  let size = 0;
  // The connection must outlive a refusal, to carry it.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    assertFits(size);
    chunks.push(chunk);
  }
  const body = tryParseJson(Buffer.concat(chunks).toString());
  if (body === undefined) throw new Refusal(400, 'The body is not JSON.');
  const tooDeep = depthFault(body);
  if (tooDeep) throw new Refusal(400, `The body ${tooDeep}.`);
  const fault = await findFault(schema, body);
  if (fault) throw new Refusal(400, `${fault.path.join('.') || 'The body'} ${fault.problem}.`);
  return body as Infer<S>;
}
