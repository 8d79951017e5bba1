// Gateways that compress what they pass on.
import { createServer, request } from 'node:http';
import { constants, createBrotliCompress, createDeflate, createGzip, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { remoteEverything, withServers } from '../features/mcp/support.ts';
import { BYPASS, call, project, until } from '../support/project.ts';
import { ASK, chatReply, expectAnswer, expectFailure, refusal, retries } from './helpers.ts';
import { wireForm } from './replay.ts';

const PACKERS = {
  gzip: () => createGzip({ flush: constants.Z_SYNC_FLUSH }),
  deflate: () => createDeflate({ flush: constants.Z_SYNC_FLUSH }),
  br: () => createBrotliCompress({ flush: constants.BROTLI_OPERATION_FLUSH }),
};

/** Gives the address of a gateway to `target` that compresses each piece as it comes. */
async function gateway(target, coding = 'gzip') {
  const server = createServer((incoming, outgoing) => {
    const onward = request(new URL(incoming.url, target), {
      method: incoming.method,
      headers: incoming.headers,
      agent: false,
    });
    incoming.pipe(onward).on('error', () => outgoing.destroy());
    onward.on('response', (answer) => {
      const { 'content-length': _, ...headers } = answer.headers;
      outgoing.writeHead(answer.statusCode, { ...headers, 'content-encoding': coding });
      answer.on('error', () => outgoing.destroy());
      answer.pipe(PACKERS[coding]()).pipe(outgoing);
    });
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const through = async (p, coding) => ({ env: { HARNESS_BASE_URL: await gateway(p.model.url, coding) } });
const packed = (coding, body) => ({ status: 200, headers: { 'content-encoding': coding }, body });

test.each(Object.keys(PACKERS))('replies and refusals in %s are read', async (coding) => {
  const p = await project({ script: [call('Glob', { pattern: '*' }), 'Grüße, 世界', refusal(400, 'Not today')] });
  const options = await through(p, coding);
  expectAnswer(await p.run(ASK, options), 'Grüße, 世界');
  expectFailure(await p.run(ASK, options), 1, /400 from .*Not today/);
});

test('a compressed reply is shown as it streams', async () => {
  const p = await project({ script: [{ text: 'EARLY and late', pieceLength: 5, breakAfter: 3, by: 'hang' }] });
  const flags = ['--output-format', 'stream-json', '--include-partial-messages'];
  const { output } = p.start([...ASK, ...flags], await through(p));
  await until(() => output.stdout.includes('EARLY'));
});

test('one that is cut or damaged is asked for again, and one in an unknown coding is not', async () => {
  const whole = gzipSync(wireForm(chatReply([{ content: 'Whole.' }]).events));
  const script = [packed('gzip', whole.subarray(0, 40)), packed('gzip', 'plain'), packed('gzip', whole)];
  const p = await project({ provider: 'openai', script: [...script, packed('zstd', 'x')] });
  expectAnswer(await p.run(ASK), 'Whole.');
  expectFailure(await p.run(ASK), 1, "its zstd compression can't be read");
});

test('what a reply expands to is bounded', async () => {
  const p = await project({ script: [packed('gzip', gzipSync(`data: ${'a'.repeat(40 * 1024 ** 2)}`))] });
  expectFailure(await p.run([...ASK, ...retries(0)]), 1, 'passed the limit of 32 MB');
});

test('an MCP server behind such a gateway works', async () => {
  const { entry } = await remoteEverything('http');
  const servers = { all: { ...entry, url: `${await gateway(entry.url)}/mcp` } };
  const p = await withServers(servers, [call('mcp__all__echo', { message: 'there' }), 'ok']);
  await p.run([...ASK, BYPASS]);
  expect(p.results()).toEqual([expect.stringContaining('Echo: there')]);
});
