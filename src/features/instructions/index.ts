import { defineExtension, type Setup } from '../../core/extension.ts';
import initPrompt from './init.md';
import { Library } from './library.ts';
import { instructionHooks, instructionInventory } from './reader.ts';

const isOff = ({ env }: Setup): boolean => !['', '0', 'false'].includes(env.CLAUDE_CODE_DISABLE_CLAUDE_MDS ?? '');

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
        for (const name of ['AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'])
          if (await context.workspace.stat(`${context.cwd}/${name}`)) existing.push(name);
        const task = existing[0]
          ? `update ${existing.join(' or ')}, keeping what is still true and adding no other file`
          : 'write AGENTS.md';
        context.enqueueTurn([initPrompt.replace('{task}', task).trim(), wishes].filter(Boolean).join('\n\n'));
      },
    },
  ],
  needsTrust: async (host, setup) => (isOff(setup) ? {} : (await new Library(host, setup).gather()).reaching),
  inventory: async (context) => (isOff(context.setup) ? [] : instructionInventory(context)),
  load: (context) => (isOff(context.setup) ? undefined : instructionHooks(context)),
});
