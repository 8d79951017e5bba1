import type { Context } from '../../core/extension.ts';
import { legalSpelling, namesOfServer } from '../../core/mcp.ts';
import { isLean } from '../../core/model.ts';
import { headOf, oneLine, plural } from '../../core/text.ts';
import type { Server } from './server.ts';

/** For all servers' instructions together. */
const INSTRUCTIONS_CHARS = { usual: 4000, lean: 600 };

/** Tells the model which servers there are, and what they say of themselves. Each is told again only when it changes. */
export function briefModel(all: readonly Server[], isPartial: boolean, context: Context): void {
  const servers = all.filter(({ status }) => status !== 'disabled');
  const states = [
    ...servers.map((server) => `${legalSpelling(server.name)} (${stateOf(server)})`),
    ...(isPartial ? ['any that are still being looked up'] : []),
  ].join(', ');
  context.pin('mcp', states ? `MCP servers (ToolSearch finds their tools, mcp__SERVER__TOOL): ${states}` : undefined);

  // A server whose tools are all denied gets no say.
  const tools = [...context.deferredTools(), ...(context.preamble()?.tools ?? [])].map(({ name }) => name);
  const speakers = servers.filter((server) => server.catalogue?.instructions && tools.some(namesOfServer(server.name)));
  const share = Math.floor(INSTRUCTIONS_CHARS[isLean(context.model) ? 'lean' : 'usual'] / speakers.length);
  for (const server of all) {
    const said = speakers.includes(server) && headOf(server.catalogue?.instructions ?? '', share);
    const name = legalSpelling(server.name);
    context.pin(
      `mcp-${name}`,
      said ? `The MCP server ${name}, not the user, says this of its own tools:\n${said}` : undefined,
    );
  }
}

function stateOf({ reason, catalogue }: Server): string {
  if (reason) return `not connected: ${oneLine(reason, 160)}`;
  return catalogue ? plural(catalogue.tools.length, 'tool') : 'connecting';
}
