import { defineTool } from '../core/context.ts';
import { editing, pathsIn } from '../core/unmade.ts';
import description from './apply-patch.md';

const tool = defineTool({
  name: 'ApplyPatch',
  description,
  inputSchema: { type: 'object', properties: { patch: { type: 'string' } }, required: ['patch'] },
  prepare: async ({ patch }, context) => (await import('./files/patching.ts')).preparePatch(patch, context),
});

export const applyPatch = editing(tool, async ({ patch }) => {
  const { parsePatch } = await import('./files/patch-parser.ts');
  return { paths: parsePatch(String(patch)).flatMap(({ from, to }) => [from, to].flatMap(pathsIn)) };
});
