import type { Toolbox } from '../core/call.ts';
import type { Tool, ToolAlias } from '../core/context.ts';
import { isLegalToolName } from '../core/messages.ts';
import { isEditing } from '../core/unmade.ts';
import { didYouMean, findFault, isObject, oneLine, type Schema, UsageError } from '../util/index.ts';
import { discardOutput, fitOutput } from './fit-output.ts';
import { callMeant, toolMeant } from './other-names.ts';

/** The one wrapper around every tool: it checks what goes in and bounds what comes out. */
export function createToolbox(
  tools: () => readonly Tool[],
  aliases: readonly ToolAlias[],
  untilOffered: (name: string) => Promise<void>,
): Toolbox {
  const toolNamed = (name: string): Tool | undefined => tools().find((tool) => tool.name === name);
  const aliasNamed = (name: string): ToolAlias | undefined => aliases.find((alias) => alias.name === name);

  return {
    unwrap(name, input) {
      const call = aliasNamed(name)?.resolve(input) ?? { name, input };
      return (!toolNamed(call.name) && callMeant(call.name, call.input, tools())) || call;
    },

    async accept(name, given) {
      if (!toolNamed(name)) await untilOffered(name);
      const tool = toolNamed(name);
      const schema = (tool ?? aliasNamed(name))?.inputSchema;
      const names = tools().map((tool) => tool.name);
      const meant = schema ? undefined : toolMeant(name, tools());
      if (meant)
        throw new Error(
          `There is no tool named ${name}. Did you mean ${meant.name}? Its fields are ${describeFields(meant.inputSchema)}.`,
        );
      if (!schema)
        throw new Error(
          `There is no tool named ${name}.${didYouMean(name, names) || ` The tools are ${oneLine(names.join(', '), 1000)}.`}`,
        );

      const { tidyInput } = await import('./tidy-input.ts');
      const input = tidyInput(given, tool?.fullSchema ?? schema);
      const fault = await findFault(schema, input);
      if (tool && !fault) return { tool, input };
      const problem = fault ? `${fault.path.join('.') || 'the input'} ${fault.problem}` : 'it must name another tool';
      throw new Error(`Invalid input for ${name}: ${problem}. Its fields are ${describeFields(schema)}.`);
    },

    async planOf(name, input) {
      const tool = toolNamed(name);
      try {
        return isEditing(tool) ? await tool.planOf(input) : undefined;
      } catch {
        // It is an edit even if nobody can tell of what.
        return { paths: [] };
      }
    },

    fit: fitOutput,
    discard: discardOutput,
  };
}

/** Checks a tool that a program supplied, so that it can't make the provider refuse every request. */
export function checkTool(tool: Tool): void {
  if (!isLegalToolName(String(tool?.name ?? ''))) {
    throw new UsageError(`The tool name "${tool?.name}" must be 1 to 64 letters, digits, _ or -.`);
  }
  if (
    tool.inputSchema?.type !== 'object' ||
    typeof tool.prepare !== 'function' ||
    typeof tool.description !== 'string'
  ) {
    throw new UsageError(
      `The tool ${tool.name} needs a description, an inputSchema (JSON Schema of type "object") and a prepare function.`,
    );
  }
}

function describeFields({ properties = {}, required = [] }: Schema): string {
  const fields = Object.entries(properties).map(([name, field]) => {
    const type = isObject(field) ? (field.enum?.join('|') ?? field.type) : undefined;
    return `${name}${required.includes(name) ? '' : '?'}: ${type ?? 'any'}`;
  });
  return `{ ${fields.join(', ')} }`;
}
