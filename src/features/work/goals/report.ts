import { defineTool, type Tool } from '../../../plugin/index.ts';
import description from './report.md';

export interface Claim {
  status: 'met' | 'blocked';
  evidence: string;
}

/** It has no field for the goal's text, check or limits, which are the user's alone. */
export const reportTool = (take: (claim: Claim | undefined, notes: string | undefined) => string): Tool =>
  defineTool({
    name: 'GoalReport',
    description,
    deferred: true,
    inputSchema: {
      type: 'object',
      properties: {
        status: { type: 'string', enum: ['met', 'blocked'] },
        evidence: { type: 'string', maxLength: 4000 },
        notes: { type: 'string', maxLength: 8000 },
      },
    },
    prepare({ status, evidence = '', notes }, context) {
      if (context.depth > 0) throw new Error('Only the main agent reports on the goal. Put this in your answer.');
      if (!status && notes === undefined) throw new Error('Give a status with evidence, or notes.');
      if (status && !evidence.trim()) throw new Error('A status needs evidence.');
      return {
        summary: status ?? 'notes',
        effects: [{ kind: 'session' }],
        run: () => ({
          content: take(status && { status, evidence }, notes),
          view: { kind: 'text', text: (status ? evidence : notes) || 'No notes.' },
        }),
      };
    },
  });
