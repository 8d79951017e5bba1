import type { Registry } from '../../../core/confinement.ts';
import { attempt, isLoopback, portOf } from '../../../util/index.ts';
import type { Environment } from '../../supervisor.ts';
import { TOOLCHAINS } from './all.ts';
import { withoutLogins } from './clean.ts';
import type { Mirrors, Toolchain } from './toolchain.ts';
import { User } from './user.ts';

/**
 * The package registry that a host belongs to: a public one, or one that the user's own files or variables name. A
 * project's files don't count, as the model can write them. The user's own machine is `localhost`.
 */
export async function registryOf(host: string, port: number, env: Environment): Promise<Registry | undefined> {
  const user = new User(env);
  const wanted = spelt(host.includes(':') ? `[${host}]` : host, port);
  const found = TOOLCHAINS.flatMap((toolchain) => registriesOf(toolchain, user)).find(({ hosts }) =>
    hosts.includes(wanted),
  );
  // Each of the user's ports is allowed by itself.
  return found && { name: found.name, hosts: found.hosts.filter((one) => !one.startsWith('localhost:')) };
}

/** Groups into one registry the hosts that one install reaches. */
function registriesOf({ registry, mirrors }: Toolchain, user: User): Registry[] {
  const configured = mirrors(user);
  const isOwn = (host: string): boolean => !registry.hosts.includes(host);
  const [instead, besides] = [hostsIn(configured.instead), hostsIn(configured.besides)];
  if (instead.some(isOwn))
    return [{ name: `your mirror of ${registry.name}`, hosts: [...new Set([...instead, ...besides])] }, registry];
  const more = [...new Set(besides.filter(isOwn))];
  return [
    more.length > 0
      ? { name: `${registry.name} and your other registries`, hosts: [...registry.hosts, ...more] }
      : registry,
  ];
}

const spelt = (host: string, port: number): string =>
  [80, 443].includes(port) && host !== 'localhost' ? host : `${host}:${port}`;

function hostsIn(texts: Mirrors['instead']): string[] {
  const origins = withoutLogins(texts.join(' ')).match(/https?:\/\/[\w.:[\]-]+(?![^\s/"',|])/g) ?? [];
  return origins.flatMap((origin) => {
    const url = attempt(() => new URL(origin));
    if (!url) return [];
    return spelt(isLoopback(url.hostname) ? 'localhost' : url.hostname, portOf(url));
  });
}
