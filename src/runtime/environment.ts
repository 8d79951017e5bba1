// The variables that a session's commands get.

import type { Environment } from '../host/supervisor.ts';
import { keyVariables } from '../models/endpoint.ts';
import type { Lineup } from '../models/lineup.ts';
import { isObject } from '../util/index.ts';
import { asVariables } from './claude-variables.ts';
import type { Configuration } from './settings.ts';

type Surroundings = Pick<Configuration, 'env' | 'settings' | 'extensions'> &
  Partial<Pick<Configuration, 'layers' | 'places'>>;

/** No provider's key reaches a command, under its usual name or any other, unless the settings pass it on. */
export function childEnvironment(surroundings: Surroundings, lineup: Pick<Lineup, 'endpoint'>): Environment {
  const { env, settings, layers = [], places } = surroundings;
  // A far project is trusted to run code there, and some variables would let it do so here.
  const added = places?.remote
    ? layers.flatMap(({ scope, values }) =>
        ['user', 'run'].includes(scope) && isObject(values.env) ? [values.env] : [],
      )
    : [settings.env ?? {}];
  return Object.assign(withoutKeys(env, surroundings, lineup), ...added.map(asVariables));
}

/** All that a far machine is told of. No key crosses, whatever the settings say. */
export const farEnvironment = (surroundings: Surroundings, lineup: Pick<Lineup, 'endpoint'>): Environment =>
  withoutKeys(asVariables(surroundings.settings.env ?? {}), surroundings, lineup);

export function withoutKeys(
  env: Environment,
  { settings, extensions }: Surroundings,
  { endpoint }: Pick<Lineup, 'endpoint'>,
): Environment {
  const names = new Set([
    ...keyVariables(settings),
    ...extensions.flatMap((extension) => extension.keyVariables?.(settings) ?? []),
  ]);
  // A short key is a placeholder for a local server, and may equal an innocent value.
  const secrets = [endpoint?.apiKey, endpoint?.authToken].filter((secret) => secret && secret.length >= 8);
  return Object.fromEntries(
    Object.entries(env).filter(([name, value = '']) => !names.has(name) && !secrets.includes(value.trim())),
  );
}
