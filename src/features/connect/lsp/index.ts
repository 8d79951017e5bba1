import { defineExtension, defineTool } from '../../../plugin/index.ts';
import description from './description.md';
import { inputSchema } from './input.ts';
import { SHARED, sharedBy } from './shared.ts';

export const lsp = defineExtension({
  name: 'lsp',
  onlyAppends: true,
  tools: [
    defineTool({
      name: 'LSP',
      description,
      deferred: true,
      inputSchema,
      prepare: async (input, context) => (await import('./tool.ts')).prepareQuery(input, context),
    }),
  ],
  commands: [
    {
      name: 'lsp',
      description: 'Show the language servers, or restart them',
      argumentHint: '[restart]',
      isSubcommand: true,
      run: async (args, context) => (await import('./status.ts')).runCommand(args, context),
    },
  ],
  settings: {
    lspServers: { type: 'object', description: 'Language servers by name. `false` switches one off.' },
  },
  inventory: async (context) => (await import('./status.ts')).inventory(context),
  check: async (checkup) => (await import('./status.ts')).check(checkup),
  load(context) {
    const isRoot = context.depth === 0;
    if (isRoot) context.provide(SHARED, {});
    const shared = sharedBy(context);
    const writesByCall = new Map<string, string[]>();
    return {
      async beforeRun({ callId, effects, aside }) {
        const paths = effects.flatMap((effect) => (effect.kind === 'write' ? (effect.realPath ?? effect.path) : []));
        if (!shared.pool || aside || paths.length === 0) return;
        writesByCall.set(callId, paths);
        await (await import('./new-errors.ts')).beforeEdit(paths, shared.pool, context);
      },
      async afterTool({ message, outcome }) {
        const paths = writesByCall.get(message.callId);
        writesByCall.delete(message.callId);
        if (!paths || outcome !== 'ok' || !shared.pool) return undefined;
        const report = await (await import('./new-errors.ts')).afterEdit(paths, shared.pool, context);
        return report ? { append: report } : undefined;
      },
      reload: async () => (isRoot ? shared.pool?.stopOutdated(context) : undefined),
      close: async () => (isRoot ? shared.pool?.reset() : undefined),
    };
  },
});
