import { createServer } from 'node:http';
import { codeOf, deferred, messageOf } from '../util/index.ts';

/** Where the browser comes back to. */
export interface Callback {
  address: string;
  /** Why nothing listens there. The address can still be pasted. */
  fault: string | undefined;
  /** The query of the first visit that has the right state. */
  arrival: Promise<URLSearchParams>;
  /** The query of an address that a person has pasted, which a terminal may have wrapped, if it has the right state. */
  queryOf(pasted: string): URLSearchParams | undefined;
  close(): void;
}

/** Any page can send a browser here, so a visit with another state is turned away and ends nothing. */
export async function listenForCallback(port: number, state: string, route = '/auth/callback'): Promise<Callback> {
  const arrival = deferred<URLSearchParams>();
  const server = createServer(({ url = '' }, response) => {
    const query = new URLSearchParams(url.slice(route.length));
    const isOurs = url.startsWith(`${route}?`) && query.get('state') === state;
    response.writeHead(isOurs ? 200 : 400, {
      'content-type': 'text/plain; charset=utf-8',
      'cache-control': 'no-store',
    });
    if (isOurs) response.once('close', () => arrival.resolve(query));
    response.end(isOurs ? 'Close this tab, and go back to harness.' : 'This is not the log-in that harness waits for.');
  });
  const fault = await new Promise<string | undefined>((resolve) => {
    server.on('error', (error) =>
      resolve(
        codeOf(error) === 'EADDRINUSE' ? `Port ${port} is taken` : `Port ${port} can't be used (${messageOf(error)})`,
      ),
    );
    server.listen(port, '127.0.0.1', () => resolve(undefined));
  });
  const bound = server.address();
  return {
    address: `http://127.0.0.1:${bound && typeof bound === 'object' ? bound.port : port}${route}`,
    fault,
    arrival: arrival.promise,
    queryOf(pasted) {
      const query = new URLSearchParams(/\?([^#]*)/.exec(pasted.replace(/\s/g, ''))?.[1]);
      return query.get('state') === state ? query : undefined;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
