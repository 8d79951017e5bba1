import { bound, defineExtension, defineTool } from '../../../plugin/index.ts';
import editDescription from './edit.md';
import { memoryHooks } from './hooks.ts';
import { EDIT_INPUT, LOOKUP_INPUT, SETTINGS, WRITE_INPUT } from './inputs.ts';
import lookupDescription from './lookup.md';
import writeDescription from './write.md';

export const memory = defineExtension({
  name: 'memory',
  tools: [
    defineTool({
      name: 'MemoryWrite',
      description: writeDescription,
      deferred: true,
      inputSchema: WRITE_INPUT,
      prepare: async (input, context) => (await import('./tools.ts')).prepareWrite(input, context),
    }),
    defineTool({
      name: 'MemoryLookup',
      description: lookupDescription,
      deferred: true,
      inputSchema: LOOKUP_INPUT,
      prepare: async (input, context) => (await import('./tools.ts')).prepareLookup(input, context),
    }),
    defineTool({
      name: 'MemoryEdit',
      description: editDescription,
      deferred: true,
      inputSchema: EDIT_INPUT,
      prepare: async (input, context) => (await import('./tools.ts')).prepareEdit(input, context),
    }),
  ],
  commands: [
    {
      name: 'memory',
      argumentHint: '[search TEXT | save | help] …',
      description: 'Browse, edit and save memories',
      isSubcommand: true,
      run: bound(async (args, context, argv) => (await import('./command.ts')).runMemory(args, context, argv)),
    },
    {
      name: 'dream',
      argumentHint: '[global] [--yes | undo]',
      description: 'Merge memories that repeat or contradict each other',
      run: bound(async (args, context) => (await import('./dream.ts')).runDream(args, context)),
    },
  ],
  settings: { memory: SETTINGS },
  inventory: async (context) => (await import('./command.ts')).inventoryOf(context),
  load: memoryHooks,
});
