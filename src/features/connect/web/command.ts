import { type Context, controlOf } from '../../../plugin/index.ts';
import { storeKey } from '../../../plugin/settings.ts';
import { UsageError } from '../../../util/index.ts';
import { addressOf, keyFor, SERVICES } from './services.ts';
import { KEY_VARIABLES, SERVICE_NAMES, type ServiceName } from './settings.ts';

const USAGE = 'Name a service: brave, tavily, or searxng with its address.';

export async function chooseService(argv: string[], context: Context): Promise<void> {
  const { ui } = context;
  const [named, given] = argv;
  const choices = SERVICE_NAMES.map((value) => ({ value, label: SERVICES[value].label }));
  const chosen = named ?? (await ui.select('Search the web with', choices));
  if (chosen === undefined && ui.interactive) return;
  const provider = SERVICE_NAMES.find((name) => name === chosen?.toLowerCase());
  if (!provider) throw new UsageError(USAGE);

  const { label, address: usual } = SERVICES[provider];
  const baseURL = given ?? (usual ? undefined : (await ui.input(`The address of your ${label}`))?.trim());
  const address = addressOf(provider, baseURL);
  if (KEY_VARIABLES[provider]) await askForKey(provider, address, context);

  const control = controlOf(context);
  const path = await control.saveSetting(['webSearch'], { provider, baseURL });
  await control.reload();
  ui.show(`Searches go to ${label}, at ${address.host}. Saved in ${path}.`);
}

async function askForKey(provider: ServiceName, address: URL, { ui, setup }: Context): Promise<void> {
  const hasKey = keyFor(provider, address, undefined, setup) !== undefined;
  const title = `The key for ${address.host}${hasKey ? ' (leave it empty to keep the present one)' : ''}`;
  const apiKey = (await ui.input(title, { secret: true }))?.trim();
  if (apiKey) storeKey(setup, address, { apiKey });
  else if (!hasKey) throw new UsageError('No key was given, so nothing has changed.');
}
