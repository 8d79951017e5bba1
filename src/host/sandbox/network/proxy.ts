// The HTTP proxy that confined processes are told to use.
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { messageOf } from '../../../util/index.ts';
import { proxyHeaders, requestTo, splice } from './dial.ts';

/** Where a confined process finds it. */
export const PROXY = { host: '127.0.0.1', port: 31280 };
export const PROXY_URL = `http://${PROXY.host}:${PROXY.port}`;

const STANDARD = {
  HTTP_PROXY: PROXY_URL,
  HTTPS_PROXY: PROXY_URL,
  ALL_PROXY: PROXY_URL,
  NO_PROXY: 'localhost,.localhost,127.0.0.1,::1,0.0.0.0',
};

export const PROXY_VARIABLES: Readonly<Record<string, string>> = {
  ...STANDARD,
  ...Object.fromEntries(Object.entries(STANDARD).map(([name, value]) => [name.toLowerCase(), value])),
};

/** Gives a connection to the host of `url`, or for `http:` the proxy to ask instead. Rejects with the reason against. */
export type Opener = (url: URL, client: Socket) => Promise<Socket | URL>;

/** An HTTP proxy with no port: hand it connections. Every failure is a 403, which package managers do not try again. */
export function createProxy(open: Opener): Server {
  const refusal = (error: unknown): string => `Sandbox: ${messageOf(error)}.\n`;

  async function forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(incoming.url ?? '');
    if (url.protocol !== 'http:') throw new Error(`${url.protocol} needs a tunnel`);
    const way = await open(url, incoming.socket);
    const { 'proxy-connection': _, 'proxy-authorization': __, ...given } = incoming.headers;
    const options = { method: incoming.method, headers: { ...given, host: url.host, connection: 'close' } };
    const outgoing =
      way instanceof URL
        ? requestTo(way)(way.origin, {
            ...options,
            path: url.href,
            headers: { ...options.headers, ...proxyHeaders(way) },
          })
        : request(url, { ...options, createConnection: () => way });
    if (response.destroyed) outgoing.destroy();
    response.on('close', () => outgoing.destroy());
    incoming.pipe(outgoing.on('error', () => response.destroy()));
    const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.rawHeaders), () => {});
  }

  async function tunnel({ url = '' }: IncomingMessage, client: Socket, head: Buffer): Promise<void> {
    const server = (await open(new URL(`https://${url}`), client)) as Socket;
    client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    server.write(head);
    splice(client, server);
  }

  // A request may wait for as long as the user thinks.
  return createServer({ requestTimeout: 0 }, (incoming, response) => {
    forward(incoming, response).catch((error: unknown) => response.writeHead(403, 'Forbidden').end(refusal(error)));
  }).on('connect', (incoming, client: Socket, head) => {
    client.on('error', () => {});
    tunnel(incoming, client, head).catch((error: unknown) =>
      client.end(`HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n${refusal(error)}`).resume(),
    );
  });
}
