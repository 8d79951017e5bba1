import { expect, test } from 'vitest';
import { isPrivateAddress } from '../../../src/host/addresses.ts';
import { project } from '../../support/project.ts';
import { containing, drive, failure } from '../../tools/drive.ts';
import { allowing, fetching, LOOPBACK, redirect, resolver, site } from './support.ts';

test('addresses are told apart, in whatever form', () => {
  const inside = `127.9.9.9 0.0.0.0 10.0.0.1 172.31.255.255 192.168.0.1 169.254.1.1 100.64.0.1 255.255.255.255 :: ::1
    fe80::1%eth0 fd00::1 ff02::1 ::ffff:10.0.0.1 ::ffff:7f00:1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: nonsense`;
  const outside = '203.0.113.1 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:203.0.113.1 64:ff9b::cb00:7101';
  expect(inside.split(/\s+/).filter((address) => !isPrivateAddress(address))).toEqual([]);
  expect(outside.split(' ').filter(isPrivateAddress)).toEqual([]);
});

test('a name is neither looked up nor contacted until its domain is allowed', async () => {
  const [p, proxy] = [await project(), await site({ '/': 'Hello' })];
  const dns = resolver(p);
  const steps = ['other.test', 'docs.test', 'a.docs.test', 'ads.docs.test.'].map((host) => fetching(`http://${host}/`));
  const flags = [...allowing('WebFetch(domain:*.docs.test)'), '--disallowedTools', 'WebFetch(domain:ads.docs.test)'];
  expect(await drive(p, steps, { flags, env: { ...dns.env, HTTP_PROXY: proxy.url } })).toEqual([
    failure('it contacts other.test'),
    failure('it contacts docs.test'),
    containing('Hello'),
    failure('denies it'),
  ]);
  expect([dns.lookups(), proxy.requests.map(({ url }) => url.host)]).toEqual([['a.docs.test'], ['a.docs.test']]);
});

test.each([
  ['rules for the whole web', allowing('WebFetch', 'WebFetch(domain:*)', 'WebFetch(domain:wiki.test)')],
  ['the small model', ['--permission-mode', 'auto', ...allowing('WebFetch(domain:wiki.test)')]],
])('a private address is not opened by %s', async (_name, flags) => {
  const [p, s] = [await project(), await site({ '/': 'Inside' })];
  const hosts = ['127.0.0.1', '0x7f.1', 'localhost', '[::ffff:127.0.0.1]', 'wiki.test'];
  const steps = hosts.map((host) => fetching(`http://${host}:${s.port}/`));
  const results = await drive(p, steps, { flags, env: resolver(p, { 'wiki.test': '127.0.0.1' }).env });
  expect(results).toEqual(hosts.map(() => failure('a private address')));
  expect(s.requests).toEqual([]);
});

test('with a rule for the address too, the connection goes to the one that was checked', async () => {
  const [p, s] = [await project(), await site({ '/': redirect('/in'), '/in': 'Inside' })];
  // A look-up by the connection itself would find nothing.
  const { env } = resolver(p, { 'wiki.test': '127.0.0.1' });
  const flags = allowing('WebFetch(domain:wiki.test)', LOOPBACK);
  expect(await drive(p, [fetching(`http://wiki.test:${s.port}/`)], { flags, env })).toEqual([containing('Inside')]);
  expect(s.requests.map(({ url }) => url.hostname)).toEqual(['wiki.test', 'wiki.test']);
});

test('a redirect to another host needs its own approval, and carries nothing along', async () => {
  const p = await project();
  const proxy = await site({
    '/allowed': redirect('http://user:word@b.test/end', { 'set-cookie': 'id=1' }),
    '/other': redirect('http://c.test/end'),
    '/ping': redirect('http://b.test/pong'),
    '/pong': redirect('http://a.test/ping'),
    '/end': 'Arrived',
  });
  const steps = ['allowed', 'other', 'ping'].map((path) => fetching(`http://a.test/${path}`));
  const flags = allowing('WebFetch(domain:a.test)', 'WebFetch(domain:b.test)');
  expect(await drive(p, steps, { flags, env: { ...resolver(p).env, HTTP_PROXY: proxy.url } })).toEqual([
    containing('http://b.test/end\n\nArrived'),
    failure('it contacts c.test'),
    failure('too many redirects'),
  ]);
  const arrivals = proxy.requests.filter(({ url }) => url.pathname === '/end');
  expect(arrivals.map(({ headers }) => headers)).toEqual([{ ...proxy.requests[0].headers, host: 'b.test' }]);
});
