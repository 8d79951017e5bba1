import { defineTool } from '../core/tool.ts';
import description from './apply-patch.md';

export const applyPatch = defineTool({
  name: 'ApplyPatch',
  description,
  inputSchema: { type: 'object', properties: { patch: { type: 'string' } }, required: ['patch'] },
  prepare: async ({ patch }, context) => (await import('./files/patching.ts')).preparePatch(patch, context),
});
