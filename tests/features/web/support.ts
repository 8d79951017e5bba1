import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { call } from '../../support/project.ts';

export const fetching = (url, more) => call('WebFetch', { url, prompt: 'What does it say?', ...more });
export const allowing = (...rules) => rules.flatMap((rule) => ['--allowedTools', rule]);
export const LOOPBACK = 'WebFetch(domain:127.0.0.1)';

/** A server on this machine. A route is a page of HTML, `{ status, headers, body }`, or a handler. It serves as a proxy too. */
export async function site(routes) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    requests.push({ url, headers: request.headers, body: Buffer.concat(await request.toArray()).toString() });
    const route = routes[url.pathname] ?? { status: 404, body: 'No such page.' };
    if (typeof route === 'function') return route(response);
    const { status = 200, headers, body } = typeof route === 'string' ? { body: route } : route;
    response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests };
}

export const typed = (type, body, headers) => ({ headers: { 'content-type': type, ...headers }, body });
export const redirect = (location, headers) => ({ status: 302, headers: { location, ...headers } });

/** Takes the place of the system's resolver in the binary, so that no query leaves it. Only `names` exist. */
export function resolver(p, names = {}) {
  p.write('~/lookups', '');
  p.write(
    '~/resolver.cjs',
    `const dns = require('node:dns');
    const names = ${JSON.stringify(names)};
    const note = (name) => require('node:fs').appendFileSync(${JSON.stringify(p.path('~/lookups'))}, name + '\\n');
    const absent = () => Object.assign(new Error('absent'), { code: 'ENOTFOUND' });
    dns.promises.lookup = async (name) => {
      note(name);
      if (!names[name]) throw absent();
      return [{ address: names[name], family: 4 }];
    };
    dns.lookup = (name, _options, answer) => answer(absent());`,
  );
  return {
    env: { NODE_OPTIONS: `--require ${p.path('~/resolver.cjs')}` },
    lookups: () => p.read('~/lookups').split('\n').filter(Boolean),
  };
}
