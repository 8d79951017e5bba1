import type { LeanForm, Tool, ToolAlias } from '../core/context.ts';
import { isLean, type Model, type ToolDeclaration } from '../core/model.ts';
import { applyPatch } from './apply-patch.ts';
import { bash } from './bash.ts';
import { callTool } from './call-tool.ts';
import { edit } from './edit.ts';
import { glob } from './glob.ts';
import { grep } from './grep.ts';
import { notebookEdit } from './notebook-edit.ts';
import { read } from './read.ts';
import { taskInput } from './task-input.ts';
import { taskOutput } from './task-output.ts';
import { taskStop } from './task-stop.ts';
import { toolSearch } from './tool-search.ts';
import { write } from './write.ts';

export const CORE_TOOLS: readonly Tool[] = [
  read,
  write,
  edit,
  applyPatch,
  bash,
  glob,
  grep,
  notebookEdit,
  taskInput,
  taskOutput,
  taskStop,
  toolSearch,
];
export const TOOL_ALIASES: readonly ToolAlias[] = [callTool];

/** The tools that go into a request. Each model gets the editing tool that it was trained on; the other is deferred. */
export function offeredTools(tools: readonly Tool[], model: Model, mayGrow = false): ToolDeclaration[] {
  const prefersPatches = /(?:^|\/)(?:gpt-|o\d|codex)/.test(model.id);
  const spare = tools.includes(edit) && tools.includes(applyPatch) ? (prefersPatches ? edit : applyPatch) : undefined;
  const isOffered = (tool: Tool): boolean =>
    !tool.deferred && tool !== spare && !(isLean(model) && tool.lean === false);
  // Without a way to look tools up, none is deferred, but those that come later must still be called.
  const offered = tools.includes(toolSearch)
    ? [...tools.filter(isOffered), ...TOOL_ALIASES]
    : [...tools, ...(mayGrow ? TOOL_ALIASES : [])];
  return offered.map((tool) =>
    isLean(model) && 'lean' in tool && tool.lean ? narrowed(tool, tool.lean) : declared(tool),
  );
}

const declared = ({ name, description, inputSchema }: ToolDeclaration): ToolDeclaration => ({
  name,
  description,
  inputSchema,
});

function narrowed({ name, inputSchema }: ToolDeclaration, { description, fields }: LeanForm): ToolDeclaration {
  const properties = Object.entries(inputSchema.properties ?? {}).filter(([field]) => fields.includes(field));
  return { name, description, inputSchema: { ...inputSchema, properties: Object.fromEntries(properties) } };
}
