import { appendFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makePrivateFolder } from '../host/files.ts';
import type { Exchange } from '../models/transport.ts';
import { tryParseJson } from '../util/index.ts';
import type { Agent } from './agent.ts';

const VERSION = 1;
/** Every request repeats the one before, so the file grows with the square of the session. */
const MAX_BYTES = 256 * 1024 * 1024;

/** Records each request and reply as they went over the wire. Headers, which carry the key, are left out. */
export function recordExchanges({ runtime, context }: Agent): void {
  const { transport } = runtime.lineup;
  const path = join(runtime.places.state, 'debug', `${context.sessionId}.jsonl`);
  let written = 0;
  if (!transport) return;
  context.ui.warn(`Requests and replies are recorded in ${path}.`);
  transport.onExchange = ({ request, reply, error }: Exchange): void => {
    const line = `${JSON.stringify({ version: VERSION, time: Date.now(), request: tryParseJson(request), reply, error })}\n`;
    written += line.length;
    try {
      if (written > MAX_BYTES) throw new Error('full');
      makePrivateFolder(dirname(path));
      appendFileSync(path, line, { mode: 0o600 });
    } catch {
      transport.onExchange = undefined;
      context.ui.warn(`${path} is full or can't be written, so nothing more is recorded.`);
    }
  };
}
