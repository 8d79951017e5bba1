import type { ModelInfo } from '../core/model.ts';
import type { Ui } from '../core/ui.ts';
import type { Lineup } from '../models/lineup.ts';
import { openLineup } from '../models/open-lineup.ts';
import { messageOf } from '../util/index.ts';
import type { ClientOptions } from './options.ts';
import { configure } from './settings.ts';

/** What the user's own server has now. A failure is a warning, and gives none. */
export async function servedModels(
  { server }: Lineup,
  ui: Pick<Ui, 'warn'>,
  signal?: AbortSignal,
): Promise<Record<string, ModelInfo>> {
  try {
    const models = (await server?.list(signal)) ?? [];
    return Object.fromEntries(models.map(({ id, contextWindow }) => [id, { contextWindow }]));
  } catch (error) {
    if (!signal?.aborted) ui.warn(`The server's models could not be listed. ${messageOf(error)}`);
    return {};
  }
}

/** The ids of the models at a server that is not saved yet. Options that are wrong are reported when they are tried. */
export async function modelsAt(options: ClientOptions, ui: Pick<Ui, 'warn'>): Promise<string[]> {
  const lineup = await configure(options)
    .then((configuration) => openLineup(configuration, configuration.setup))
    .catch(() => undefined);
  return lineup ? Object.keys(await servedModels(lineup, ui, options.signal).finally(lineup.close)) : [];
}
