export const AGENT_INPUT = {
  type: 'object',
  properties: {
    description: { type: 'string', description: 'A few words' },
    prompt: { type: 'string', minLength: 1 },
    subagent_type: { type: 'string' },
    target: { type: 'string', description: 'Files or symbols' },
    change: { type: 'string' },
    acceptance: { type: 'string' },
    model: { type: 'string', description: '"small" is cheaper' },
    run_in_background: { type: 'boolean' },
    isolation: { enum: ['worktree'], type: 'string' },
    resume: { type: 'string', description: "An earlier agent's id" },
  },
  required: ['prompt'],
} as const;
