// Small JSON files beside the project's memories. Losing one does no harm.
import type { Context } from '../../../plugin/index.ts';
import { isObject, type JsonObject, tryParseJson } from '../../../util/index.ts';
import { folderPathsOf, housekeeping } from './paths.ts';

const VERSION = 1;

export const housekeepingPath = async (name: string, context: Context): Promise<string> =>
  housekeeping((await folderPathsOf(context)).project, name);

/** Empty for one that is absent or damaged. */
export async function readHousekeeping(name: string, context: Context): Promise<JsonObject> {
  const bytes = await context.local.readFile(await housekeepingPath(name, context)).catch(() => undefined);
  const kept = bytes && tryParseJson(Buffer.from(bytes).toString());
  return isObject(kept) && kept.version === VERSION ? kept : {};
}

export async function writeHousekeeping(name: string, fields: JsonObject, context: Context): Promise<void> {
  await context.local.writeQuickly(
    await housekeepingPath(name, context),
    Buffer.from(JSON.stringify({ ...fields, version: VERSION })),
  );
}
