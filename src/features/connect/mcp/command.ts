import type { Context } from '../../../plugin/index.ts';
import { didYouMean, type JsonObject, own, UsageError, unlessAborted, within } from '../../../util/index.ts';
import { entryFromFlags, entryFromJson, type Parsed, parseArguments, RECIPES } from './add-arguments.ts';
import { addServer, removeServer } from './edit.ts';
import type { Hub } from './hub.ts';
import { detailsOf, listOf, stateOf } from './report.ts';
import type { Server } from './server.ts';
import { saveSwitch } from './sources.ts';

/** How long the menu waits to show settled states. */
const MENU_WAIT_MS = 1500;

const USAGE = `mcp list
mcp add [-s local|project|user] [-e NAME=value] NAME -- COMMAND [ARGUMENTS]
mcp add [-s SCOPE] [-t http|sse] [-H "Name: value"] NAME ADDRESS
mcp add playwright
mcp add-json [-s SCOPE] NAME JSON
mcp remove [-s SCOPE] NAME
mcp get|logs|enable|disable|reconnect|login|logout NAME`;

type Action = (parsed: Parsed, hub: Hub, context: Context) => Promise<void>;

const ACTIONS: Record<string, Action> = {
  help: async (_parsed, _hub, { ui }) => ui.show(USAGE),
  list,
  status: list,
  add: (parsed, hub, context) => add(parsed, entryFromFlags, hub, context),
  'add-json': (parsed, hub, context) => add(parsed, entryFromJson, hub, context),
  remove,
  enable: (parsed, hub, context) => turn(true, parsed, hub, context),
  disable: (parsed, hub, context) => turn(false, parsed, hub, context),
  reconnect: async (parsed, hub, context) => reconnect(await serverNamed(parsed, hub), context),
  async get(parsed, hub, context) {
    const server = await serverNamed(parsed, hub);
    await settle([server], context);
    context.ui.show(detailsOf(server));
  },
  async logs(parsed, hub, context) {
    const server = await serverNamed(parsed, hub);
    await settle([server], context);
    context.ui.show([...server.log, `${server.name}: ${stateOf(server)}`].join('\n'));
  },
  async login(parsed, hub, context) {
    const server = await serverNamed(parsed, hub);
    await (await import('./login.ts')).logIn(server, context);
    await reconnect(server, context);
  },
  async logout(parsed, hub, context) {
    const server = await serverNamed(parsed, hub);
    await (await import('./login.ts')).logOut(server, context);
    await server.disconnect();
    context.ui.show(`Signed out of ${server.name}.`);
  },
};

export async function runMcp(typed: string[], hub: Hub, context: Context): Promise<void> {
  const [name, ...words] = typed.length > 0 ? typed : context.ui.interactive ? await menu(hub, context) : ['list'];
  if (name === undefined) return;
  const action = own(ACTIONS, name);
  if (!action)
    throw new UsageError(`There is no "mcp ${name}".${didYouMean(name, Object.keys(ACTIONS))} See "mcp help".`);
  await action(parseArguments(words), hub, context);
}

/** Gives the words of the command that was chosen. */
async function menu(hub: Hub, { ui }: Context): Promise<string[]> {
  const servers = await hub.all();
  await within(MENU_WAIT_MS, Promise.all(servers.map((server) => server.status === 'pending' && server.settle())));
  const recipes = Object.keys(RECIPES).filter((recipe) => !servers.some(({ name }) => name === recipe));
  const picked = await ui.select('MCP servers', [
    ...servers.map((server, at) => ({ value: String(at), label: server.name, detail: stateOf(server) })),
    { value: 'help', label: 'Add a server…' },
    ...recipes.map((recipe) => ({ value: `add ${recipe}`, label: `Add ${recipe}`, detail: 'ready-made' })),
  ]);
  const server = servers[Number(picked)];
  if (!server) return picked?.split(' ') ?? [];
  const isRemote = !['stdio', 'sdk'].includes(server.definition.config?.type ?? '');
  const actions = server.isUsable
    ? ['get', 'logs', 'reconnect', ...(isRemote ? ['login', 'logout'] : []), 'disable', 'remove']
    : ['get', 'enable', 'remove'];
  const action = await ui.select(
    server.name,
    actions.map((value) => ({ value, label: value === 'get' ? 'details' : value })),
  );
  return action ? [action, '--', server.name] : [];
}

function nameIn({ name }: Parsed): string {
  if (!name) throw new UsageError('Name the server. See "mcp help".');
  return name;
}

async function serverNamed(parsed: Parsed, hub: Hub): Promise<Server> {
  const [name, servers] = [nameIn(parsed), await hub.all()];
  const server = servers.find((server) => server.name === name);
  if (server) return server;
  throw new UsageError(
    `There is no MCP server ${name}.${didYouMean(
      name,
      servers.map((each) => each.name),
    )}`,
  );
}

async function settle(servers: readonly Server[], { ui, signal }: Context): Promise<void> {
  const pending = servers.filter(({ status }) => status === 'pending');
  if (pending.length === 0) return;
  ui.progress('Connecting…');
  await unlessAborted(Promise.all(pending.map((server) => server.settle())), signal).finally(() =>
    ui.progress(undefined),
  );
}

async function list(_parsed: Parsed, hub: Hub, context: Context): Promise<void> {
  const servers = await hub.all();
  await settle(servers, context);
  context.ui.show(listOf(servers) || `No MCP server is set up.\n${USAGE}`);
}

async function reconnect(server: Server, context: Context): Promise<void> {
  await server.disconnect();
  await unlessAborted(server.settle(), context.signal);
  if (server.status !== 'connected') throw new Error(`${server.name}: ${stateOf(server)}.`);
  context.ui.show(`${server.name}: ${stateOf(server)}.`);
}

async function add(
  parsed: Parsed,
  entryFrom: (parsed: Parsed) => JsonObject,
  hub: Hub,
  context: Context,
): Promise<void> {
  const name = nameIn(parsed);
  const path = await addServer(name, entryFrom(parsed), parsed.scope ?? 'local', context);
  const definition = (await hub.all()).find((server) => server.name === name)?.definition;
  context.ui.show(`Added ${name} to ${path}.`);
  if (!definition) context.ui.warn('It is off until this folder is trusted. Run "harness trust".');
  else if (definition.source !== path) context.ui.warn(`The ${name} in ${definition.source} is the one in force.`);
  else if (definition.offBecause) context.ui.warn(`It is off: ${definition.offBecause}.`);
}

async function remove(parsed: Parsed, hub: Hub, context: Context): Promise<void> {
  const name = nameIn(parsed);
  const path = await removeServer(name, parsed.scope, context);
  if (path) return context.ui.show(`Removed ${name} from ${path}.`);
  const { source } = (await serverNamed(parsed, hub)).definition;
  throw new UsageError(
    `${name} comes from ${source}, which was left as it is. "mcp disable ${name}" turns it off here.`,
  );
}

async function turn(isOn: boolean, parsed: Parsed, hub: Hub, { setup, ui }: Context): Promise<void> {
  saveSwitch(setup, (await serverNamed(parsed, hub)).name, isOn);
  await hub.read();
  const { name, reason } = await serverNamed(parsed, hub);
  if (isOn && reason) throw new Error(`${name} is still off: ${reason}.`);
  ui.show(`${name} is ${isOn ? 'enabled' : 'disabled'} for this project.`);
}
