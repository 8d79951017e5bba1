import { hashOf } from '../../util/index.ts';

export const MCP_PREFIX = 'mcp__';
const MAX_NAME = 64;
const MAX_SERVER_PART = 28;

export const legalSpelling = (name: string): string => name.replace(/[^\w-]/g, '_');

/** Rules ignore case, so the hash does too. */
const cutTo = (length: number, text: string): string =>
  text.length <= length ? text : `${text.slice(0, length - 7)}-${hashOf(text.toLowerCase()).slice(0, 6)}`;

/** The alias of a name that is too long. It serves for `mcp__server` and `mcp__server__*` too, so that rules can follow. */
export function shortMcpName(name: string): string {
  const [server = '', ...tool] = name.slice(MCP_PREFIX.length).split('__');
  const stem = MCP_PREFIX + cutTo(MAX_SERVER_PART, server);
  return tool.length === 0 ? stem : `${stem}__${cutTo(MAX_NAME - stem.length - 2, tool.join('__'))}`;
}

export function mcpName(server: string, tool: string): string {
  const name = legalSpelling(`${MCP_PREFIX}${server}__${tool}`);
  return name.length <= MAX_NAME ? name : shortMcpName(name);
}

/** Tells the names of a server's tools and prompts from others. */
export function namesOfServer(server: string): (name: string) => boolean {
  const prefix = mcpName(server, '');
  const alias = shortMcpName(prefix);
  return (name) => name.startsWith(prefix) || name.startsWith(alias);
}
