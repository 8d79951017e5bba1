import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { messageOf, UsageError } from '../../../util/index.ts';
import type { WebFlags } from '../flags.ts';
import { addApi, type Routes } from './api.ts';
import { readAssets } from './assets.ts';
import { Guard, SAFETY_HEADERS } from './guard.ts';
import { Refusal } from './refusal.ts';
import type { Rooms } from './rooms.ts';

const MAX_CONNECTIONS = 512;

export interface WebServer {
  rooms: Rooms;
  /** Each has the token in it. */
  addresses: string[];
  /** Set when other machines can connect. */
  caution: string | undefined;
  oneTimeAddress(): string;
  /** Closes the rooms too. */
  close(): Promise<void>;
}

/** Takes charge of `rooms`, even when it fails. */
export async function startServer(rooms: Rooms, { port = 0, listen = '127.0.0.1' }: WebFlags): Promise<WebServer> {
  const guard = new Guard(listen);
  const server = createServer();
  server.maxConnections = MAX_CONNECTIONS;
  try {
    const { fetch } = appFor(rooms, guard);
    const listener = getRequestListener(fetch, { overrideGlobalObjects: false });
    server.on('request', (request, response) => {
      for (const [name, value] of Object.entries(SAFETY_HEADERS)) response.setHeader(name, value);
      void listener(request, response);
    });
    await once(server.listen(port, listen), 'listening');
  } catch (error) {
    await rooms.close();
    throw new UsageError(`Cannot serve on ${listen}: ${messageOf(error)}. Try another --port or --listen.`);
  }

  const bound = server.address() as AddressInfo;
  const origins = hostsFor(bound.address).map((host) => `http://${isIPv6(host) ? `[${host}]` : host}:${bound.port}`);
  return {
    rooms,
    addresses: origins.map((origin) => `${origin}/${guard.token}/`),
    caution: /^(?:127\.|::1$)/.test(bound.address)
      ? undefined
      : 'Other machines can connect, and nothing is encrypted. Whoever learns the address can run commands as you.',
    oneTimeAddress: () => `${origins[0]}/${guard.newTicket()}/`,
    async close() {
      server.close();
      server.closeAllConnections();
      await rooms.close();
    },
  };
}

function hostsFor(address: string): string[] {
  if (address !== '0.0.0.0' && address !== '::') return [address];
  const own = Object.values(networkInterfaces()).flatMap((entries = []) => entries);
  return [
    '127.0.0.1',
    ...own.flatMap(({ family, internal, address }) => (family === 'IPv4' && !internal ? address : [])),
  ];
}

function appFor(rooms: Rooms, guard: Guard): Routes {
  const assets = readAssets();
  const home = `/${guard.token}/`;
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.use(async (c, next) =>
    guard.admit(c.req.path, c.env.incoming.headers) === 'ticket' || `${c.req.path}/` === home
      ? c.redirect(home)
      : next(),
  );
  addApi(app.basePath(`${home}api/v1`), rooms);
  app.get('*', (c) => {
    const asset = assets.get(c.req.path.slice(home.length) || 'index.html');
    return asset ? c.body(asset.text, 200, { 'content-type': asset.type }) : c.notFound();
  });
  app.notFound((c) => c.json({ error: 'There is no such route.' }, 404));
  app.onError((error, c) => {
    const status = error instanceof Refusal ? error.status : error instanceof UsageError ? 409 : 500;
    const isPerson = c.req.header('accept')?.includes('text/html');
    return isPerson ? c.text(messageOf(error), status) : c.json({ error: messageOf(error) }, status);
  });
  return app;
}
