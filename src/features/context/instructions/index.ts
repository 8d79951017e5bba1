import { defineExtension } from '../../../plugin/index.ts';
import { instructionHooks, instructionInventory } from './hooks.ts';
import initPrompt from './init.md';
import { InstructionLoader } from './loader.ts';

/** AGENTS.md, CLAUDE.md and `.claude/rules`. */
export const instructions = defineExtension({
  name: 'instructions',
  commands: [
    {
      name: 'init',
      argumentHint: '[wishes]',
      description: 'Study the project, and write or update its instructions',
      async run(wishes, context) {
        const existing: string[] = [];
        for (const name of ['AGENTS.override.md', 'AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'])
          if (await context.workspace.stat(`${context.cwd}/${name}`)) existing.push(name);
        const task = existing[0]
          ? `update ${existing.join(' or ')}, keeping what is still true and adding no other file`
          : 'write AGENTS.md';
        context.enqueueTurn([initPrompt.replace('{task}', task).trim(), wishes].filter(Boolean).join('\n\n'));
      },
    },
  ],
  needsTrust: async (host, setup) => (await new InstructionLoader(host, setup).gather()).outsideImports,
  inventory: instructionInventory,
  load: instructionHooks,
});
