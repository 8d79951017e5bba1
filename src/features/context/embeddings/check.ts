import type { Checkup, Finding } from '../../../plugin/index.ts';
import { isInstalled } from '../../../plugin/shell.ts';
import { messageOf } from '../../../util/index.ts';
import { embedRemotely, endpointOf } from './endpoint.ts';
import { filesOnDisk, transformersPackages } from './model-files.ts';
import { DEFAULT_MODEL, isOn, settingsIn } from './settings.ts';

const subject = 'Embeddings';

export async function checkEmbeddings(checkup: Checkup): Promise<Finding[]> {
  const settings = settingsIn(checkup.settings);
  const remedy = 'Until that is mended, memory and knowledge are searched by words alone.';
  try {
    if (!settings.provider) throw new Error('The setting embeddings.provider needs to be "local" or "openai".');
    if (!isOn(settings)) return [];
    return [await (settings.provider === 'local' ? checkLocal(checkup) : checkEndpoint(checkup))];
  } catch (error) {
    return [{ subject, status: 'broken', detail: messageOf(error), remedy }];
  }
}

/** Loads and downloads nothing. */
async function checkLocal({ settings, setup, host }: Checkup): Promise<Finding> {
  const { model = DEFAULT_MODEL } = settingsIn(settings);
  const packages = transformersPackages();
  const files = await filesOnDisk(model, setup, host);
  const missing = [!files && model, !isInstalled(packages, setup.state) && `${packages.name} (${packages.size})`];
  if (files && !missing.some(Boolean)) return { subject, status: 'ok', detail: `${model} is in ${files.folder}.` };
  const detail = `Not downloaded yet: ${missing.filter(Boolean).join(' and ')}.`;
  return { subject, status: 'warning', detail, remedy: 'The first search or ingest fetches what is missing.' };
}

async function checkEndpoint({ settings, setup, signal }: Checkup): Promise<Finding> {
  const endpoint = endpointOf(settingsIn(settings), setup);
  const [vector] = await embedRemotely(['test'], endpoint, signal);
  return { subject, status: 'ok', detail: `${endpoint.model} at ${endpoint.url.host}: ${vector?.length} dimensions.` };
}
