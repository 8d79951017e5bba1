import { type Context, isLean, toolIndex } from '../../../plugin/index.ts';
import { legalSpelling, namesOfServer } from '../../../plugin/rules.ts';
import { headOf, oneLine, plural } from '../../../util/index.ts';
import type { Server } from './server.ts';

/** For the list of servers, the index of tools and the instructions of servers that are not in use yet, together. */
const UNASKED_CHARS = 4000;
/** For all servers' instructions together. */
const LEAN_CHARS = 600;
/** The kinds of the pins that hold instructions, so that they can be ended after a resume too. */
const RECORD = 'mcp.instructions';

/** Tells the model which servers there are, and what they say of themselves. Each is told again only when it changes. */
export function briefModel(
  all: readonly Server[],
  isPartial: boolean,
  context: Context,
  inUse: ReadonlySet<string>,
): void {
  const servers = all.filter(({ status }) => status !== 'disabled');
  const states = [
    ...servers.map((server) => `${legalSpelling(server.name)} (${stateOf(server)})`),
    ...(isPartial ? ['any that are still being looked up'] : []),
  ].join(', ');
  context.pin('mcp', states ? `MCP servers (ToolSearch finds their tools, mcp__SERVER__TOOL): ${states}` : undefined);

  // A server whose tools are all denied gets no say.
  const tools = [...context.catalogue.deferredTools(), ...(context.log.preamble()?.tools ?? [])].map(
    ({ name }) => name,
  );
  const speakers = servers.filter((server) => server.catalogue?.instructions && tools.some(namesOfServer(server.name)));
  const isBrief = isLean(context.model);
  const share = isBrief ? Math.floor(LEAN_CHARS / speakers.length) : Infinity;
  let room = UNASKED_CHARS - states.length - (toolIndex(context.catalogue.deferredTools(), isBrief)?.length ?? 0);
  const told: string[] = [];
  for (const server of speakers) {
    const name = legalSpelling(server.name);
    const kind = `mcp-${name}`;
    const text = `The MCP server ${name}, not the user, says this of its own tools:\n${headOf(server.catalogue?.instructions ?? '', share)}`;
    if (text.length > room && !isBrief && !inUse.has(server.name) && !context.log.pinned(kind)) continue;
    room -= text.length;
    context.pin(kind, text);
    told.push(kind);
  }

  const before = (context.records(RECORD).at(-1) as string[] | undefined) ?? [];
  for (const kind of before) if (!told.includes(kind)) context.pin(kind, undefined);
  if (before.join() !== told.join()) context.record(RECORD, told);
}

function stateOf({ reason, catalogue }: Server): string {
  if (reason) return `not connected: ${oneLine(reason, 160)}`;
  return catalogue ? plural(catalogue.tools.length, 'tool') : 'connecting';
}
