// Which servers the settings let run at all. Nothing that a user switches on gets past this.

import type { Setup } from '../../../plugin/index.ts';
import { legalSpelling } from '../../../plugin/rules.ts';
import { allowList, denyLists, sourceThatSets } from '../../../plugin/settings.ts';
import { fitsAddress, isObject, type JsonObject } from '../../../util/index.ts';
import { isRemote, type ServerConfig } from './entry.ts';

interface Candidate {
  name: string;
  config: ServerConfig | undefined;
  /** An administrator has set it up. */
  isManaged?: boolean;
  /** It is in a `.mcp.json`. */
  isProjects: boolean;
}

/** Completes "It is off, because …". */
export function banOn(server: Candidate, { layers, env }: Setup): string | undefined {
  const { name, config, isManaged, isProjects } = server;
  // It is a part of the program that runs the session.
  if (config?.type === 'sdk') return undefined;
  const filledIn = (text: unknown): string =>
    String(text).replace(
      /\$\{(\w+)(?::-([^}]*))?\}/g,
      (whole, variable: string, fallback?: string) => env[variable] || (fallback ?? whole),
    );
  const fits = ({ serverName, serverUrl, serverCommand }: JsonObject): boolean => {
    if (serverUrl !== undefined) return isRemote(config) && fitsAddress(filledIn(serverUrl), config.url);
    if (!Array.isArray(serverCommand)) return legalSpelling(String(serverName)) === legalSpelling(name);
    return config?.type === 'stdio' && JSON.stringify(serverCommand.map(filledIn)) === JSON.stringify(config.argv);
  };

  const managed = layers.filter((layer) => layer.isManaged);
  const denying = [
    ...denyLists(layers, 'deniedMcpServers'),
    ...(isProjects ? denyLists(managed, 'disabledMcpjsonServers') : []),
  ];
  const denied = denying.find(({ entries }) => entries.map(asEntry).some(fits));
  if (denied) return `it is in ${denied.name}`;
  if (isManaged) return undefined;
  const exclusive = sourceThatSets(layers, 'onlyManagedMcpServers');
  if (exclusive) return `only the servers in ${exclusive} may run`;

  const allowed = allowList(layers, 'allowedMcpServers');
  const entries = allowed?.entries.map(asEntry) ?? [];
  // Anyone can choose a name, so it counts only where the list says nothing of addresses or commands.
  const exact = entries.filter((entry) => entry[isRemote(config) ? 'serverUrl' : 'serverCommand'] !== undefined);
  return !allowed || (exact.length > 0 ? exact : entries).some(fits) ? undefined : `it is not in ${allowed.name}`;
}

const asEntry = (entry: unknown): JsonObject => (isObject(entry) ? entry : { serverName: entry });
