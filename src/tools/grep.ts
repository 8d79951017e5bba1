import { defineTool } from '../core/context.ts';
import type { Infer } from '../util/index.ts';
import description from './grep.md';

const count = { type: 'integer', minimum: 0 } as const;
const flag = { type: 'boolean' } as const;

const inputSchema = {
  type: 'object',
  properties: {
    pattern: { type: 'string' },
    path: { type: 'string' },
    glob: { type: 'string', description: 'Such as *.{ts,tsx}' },
    type: { type: 'string', description: 'Such as py' },
    output_mode: { type: 'string', enum: ['files_with_matches', 'content', 'count'] },
    '-i': flag,
    '-o': flag,
    '-A': count,
    '-B': count,
    '-C': count,
    multiline: flag,
    head_limit: count,
    offset: count,
  },
  required: ['pattern'],
} as const;

/** Claude Code's models also send these two, which are not worth describing to the others. */
export type GrepInput = Infer<typeof inputSchema> & { context?: unknown; '-n'?: unknown };

export const grep = defineTool({
  name: 'Grep',
  description,
  lean: { description: 'Finds the files that hold a word.', fields: ['pattern'] },
  inputSchema,
  prepare: async (input, context) => (await import('./search/grep.ts')).prepareGrep(input, context),
});
