// Reads a call that a model has learned from another agent as a call to one of ours.

import type { Tool } from '../core/context.ts';
import { foreignTool, plainName, renamedTool, widerTool } from '../core/tool-names.ts';
import { MCP_PREFIX } from '../permissions/rules/mcp-names.ts';
import { type JsonObject, own } from '../util/index.ts';

/** By the plain spelling of ours. */
const OTHER_FIELDS: Record<string, string[]> = {
  taskid: ['shellid', 'bashid', 'agentid'],
  filepath: ['path', 'absolutepath', 'targetfile', 'notebookpath', 'dirpath'],
  command: ['cmd'],
  content: ['contents', 'filetext'],
  oldstring: ['oldstr', 'oldtext'],
  newstring: ['newstr', 'newtext'],
};

export function toolMeant(written: string, tools: readonly Tool[]): Tool | undefined {
  // Servers' names may differ by as little, and the one that is meant may still be starting.
  if (written.startsWith(MCP_PREFIX)) return undefined;
  const name = written.replace(/^functions[._]/, '');
  const meant = plainName(renamedTool(name) ?? foreignTool(name) ?? widerTool(name) ?? name);
  const [tool, other] = tools.filter((tool) => plainName(tool.name) === meant);
  return other ? undefined : tool;
}

/** Absent if a foreign call has a field that ours lacks, such as a folder to run in: dropping it would do something else. */
export function callMeant(
  name: string,
  input: JsonObject,
  tools: readonly Tool[],
): { name: string; input: JsonObject } | undefined {
  const tool = toolMeant(name, tools);
  if (!tool) return undefined;
  const fields = Object.keys(tool.inputSchema.properties ?? {});
  const fieldFor = (key: string): string | undefined =>
    fields.find((field) => plainName(field) === plainName(key)) ??
    fields.find((field) => own(OTHER_FIELDS, plainName(field))?.includes(plainName(key)));
  const keys = Object.keys(input);
  const isWhole = new Set(keys.flatMap((key) => fieldFor(key) ?? [])).size === keys.length;
  if (!isWhole && !renamedTool(name)) return undefined;
  return { name: tool.name, input: Object.fromEntries(keys.map((key) => [fieldFor(key) ?? key, input[key]])) };
}
