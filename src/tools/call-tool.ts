import type { ToolAlias } from '../core/context.ts';
import { isObject, tryParseJson } from '../util/index.ts';
import description from './call-tool.md';

export const callTool: ToolAlias = {
  name: 'CallTool',
  description: description.trim(),
  inputSchema: {
    type: 'object',
    properties: { name: { type: 'string' }, input: { type: 'object', additionalProperties: true } },
    required: ['name'],
  },
  resolve(call) {
    const input = typeof call.input === 'string' ? tryParseJson(call.input) : (call.input ?? {});
    // A malformed call stays as it is, and is turned down for its own schema.
    return typeof call.name === 'string' && isObject(input)
      ? { name: call.name, input }
      : { name: this.name, input: call };
  },
};
