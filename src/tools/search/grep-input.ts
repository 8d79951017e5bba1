import type { Infer } from '../../util/index.ts';

const count = { type: 'integer', minimum: 0 } as const;

const flag = { type: 'boolean' } as const;

export const GREP_INPUT = {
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
export type GrepInput = Infer<typeof GREP_INPUT> & { context?: unknown; '-n'?: unknown };
