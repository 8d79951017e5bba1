// Adds servers to harness's own files and to .mcp.json, and takes them out again.
import { join } from 'node:path';
import { type Context, controlOf, type Setup } from '../../../plugin/index.ts';
import {
  assertNotLinked,
  editSettingsIn,
  farHostOf,
  LOCAL_FILE,
  OWN_FILES,
  readSavedOn,
  readSettingsFile,
  userSettingsPath,
} from '../../../plugin/settings.ts';
import { isObject, type JsonObject, messageOf, UsageError } from '../../../util/index.ts';
import { OWN_SCOPES, type OwnScope } from './add-arguments.ts';
import { parseEntry } from './entry.ts';
import { projectFiles } from './places.ts';

/** The first is the one that is added to. */
function filesOf(scope: OwnScope, setup: Setup): string[] {
  if (scope === 'user') return [userSettingsPath(setup)];
  const own = OWN_FILES.filter((file) => (file === LOCAL_FILE) === (scope === 'local')).map((file) =>
    join(setup.root, file),
  );
  return scope === 'local' ? own : [...projectFiles(setup), ...own];
}

const holds = ({ mcpServers }: JsonObject, name: string): boolean =>
  isObject(mcpServers) && Object.hasOwn(mcpServers, name);

/** Gives the file's path. */
export async function addServer(name: string, entry: JsonObject, scope: OwnScope, context: Context): Promise<string> {
  const { setup, local } = context;
  if (!/^[a-z\d][\w.-]*$/i.test(name)) throw new UsageError("A server's name takes letters, digits, _, . and -.");
  try {
    parseEntry(entry, setup.env, setup.cwd);
  } catch (error) {
    throw new UsageError(`${name} was not added: ${messageOf(error)}.`);
  }
  const [path = ''] = filesOf(scope, setup);
  const far = farHostOf(path, setup);
  await assertNotLinked(path, setup);
  await controlOf(context).reload(async () => {
    // Other programs read .mcp.json too, so it does not start as a settings file would.
    if (scope === 'project' && !(await readSavedOn(far, path))?.trim())
      await (far ?? local).writeFile(path, Buffer.from('{\n  "mcpServers": {}\n}\n'));
    await editSettingsIn(setup, path, (values) => {
      if (holds(values, name)) throw new UsageError(`${path} already has a server named ${name}. Remove it first.`);
      return [[['mcpServers', name], entry]];
    });
  });
  return path;
}

/** Gives the path of the file that held it, if one of those that harness writes did. */
export async function removeServer(
  name: string,
  scope: OwnScope | undefined,
  context: Context,
): Promise<string | undefined> {
  const holders: string[] = [];
  for (const path of new Set((scope ? [scope] : OWN_SCOPES).flatMap((each) => filesOf(each, context.setup))))
    if (holds((await readSettingsFile(path, farHostOf(path, context.setup)))?.values ?? {}, name)) holders.push(path);
  const [path] = holders;
  if (!path) return undefined;
  if (!scope && holders.length > 1)
    throw new UsageError(`${name} is in ${holders.join(' and ')}. Choose with --scope.`);
  await controlOf(context).reload(() => editSettingsIn(context.setup, path, () => [[['mcpServers', name], undefined]]));
  return path;
}
