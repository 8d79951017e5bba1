import type { Registry } from '../../../core/confinement.ts';
import type { Environment } from '../../supervisor.ts';

const PUBLIC: Registry[] = [
  { name: 'the npm registry', hosts: ['registry.npmjs.org'] },
  { name: 'the Python package index', hosts: ['pypi.org', 'files.pythonhosted.org'] },
];

/** The package registry that a host belongs to. The user's own machine is `localhost`. */
export async function registryOf(host: string, _port: number, _env: Environment): Promise<Registry | undefined> {
  return PUBLIC.find(({ hosts }) => hosts.includes(host));
}
