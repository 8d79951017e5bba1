import { bound, defineExtension, defineTool } from '../../../plugin/index.ts';
import description from './lookup.md';
import { filledLibraries } from './places.ts';
import { SETTINGS, settingsOf } from './settings.ts';

const NOTICE = 'The user keeps a library of documents for this work. KnowledgeLookup searches it.';

export const knowledge = defineExtension({
  name: 'knowledge',
  tools: [
    defineTool({
      name: 'KnowledgeLookup',
      description,
      deferred: true,
      inputSchema: {
        type: 'object',
        properties: { query: { type: 'string', minLength: 1 }, limit: { type: 'integer', minimum: 1, maximum: 20 } },
        required: ['query'],
      },
      prepare: async (input, context) => (await import('./lookup.ts')).prepareLookup(input, context),
    }),
  ],
  commands: [
    {
      name: 'knowledge',
      argumentHint: '[ingest PATH | search TEXT | help] …',
      description: 'Keep a library of documents for the model to search',
      isSubcommand: true,
      run: bound(async (args, context, argv) => (await import('./command.ts')).runKnowledge(args, context, argv)),
    },
  ],
  settings: { knowledge: SETTINGS },
  load: (context) =>
    context.depth > 0
      ? undefined
      : {
          async beforeTurn() {
            const isKept = settingsOf(context).enabled && (await filledLibraries(context)).length > 0;
            context.pin('knowledge', isKept ? NOTICE : undefined);
          },
        },
});
