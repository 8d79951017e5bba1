import { originOf } from '../core/model.ts';
import { resolveAddress, usesChatGptPlan } from '../models/endpoint.ts';
import { openLineup } from '../models/open-lineup.ts';
import { attempt } from '../util/index.ts';
import type { Agent } from './agent.ts';
import { assertPriced } from './runtime.ts';
import { configure } from './settings.ts';

/** Moves a session, between turns, to the provider and key that the settings now give. A failure changes nothing. */
export async function reconnect({ runtime, requests, journal }: Agent): Promise<void> {
  const { options, lineup, env } = runtime;
  if (typeof options.provider === 'object') return;
  // Models that were named for one provider mean nothing to the next.
  const afresh = await configure({ ...options, model: undefined, smallModel: undefined, fallbackModel: undefined });
  const address = attempt(() => resolveAddress(afresh.settings, env));
  const { main } = requests;
  const isSameServer =
    !lineup.endpoint || usesChatGptPlan(afresh.settings) || lineup.endpoint.url.origin === address?.url.origin;
  const provider = afresh.settings.provider ?? address?.provider;
  const isMoving = main.provider !== undefined && (main.provider !== provider || !isSameServer);
  const configuration = isMoving ? afresh : await configure({ ...options, model: main.id || options.model });
  const next = await openLineup(configuration, configuration.setup);
  assertPriced({ ...runtime, lineup: next }, next.main);

  if (next.transport) next.transport.onExchange = lineup.transport?.onExchange;
  await lineup.close();
  // In place, since the session's parts hold on to it.
  Object.assign(
    lineup,
    { small: undefined, fallback: undefined, endpoint: undefined, transport: undefined, server: undefined },
    next,
  );
  if (originOf(main) !== originOf(next.main)) journal.append({ type: 'model', model: originOf(next.main) });
  requests.main = next.main;
}
