import { bound, defineExtension, defineTool } from '../../../plugin/index.ts';
import description from './description.md';
import { libraryOf, SKILL_FILES } from './library.ts';
import { skillHooks } from './session.ts';

const skillTool = defineTool({
  name: 'Skill',
  description,
  lean: false,
  inputSchema: {
    type: 'object',
    properties: {
      skill: { type: 'string' },
      args: { type: 'string' },
      query: { type: 'string', description: 'Searches instead' },
    },
  },
  prepare: async (input, context) => (await import('./tool.ts')).prepareSkill(input, context),
});

/** SKILL.md folders and markdown commands. */
export const skills = defineExtension({
  name: 'skills',
  tools: [skillTool],
  settings: {
    disableSkillShellExecution: { type: 'boolean', description: 'Leaves the inline commands of skills unrun' },
  },
  commands: [
    {
      name: 'skills',
      argumentHint: '[name]',
      description: 'List the skills and custom commands, or show one',
      isImmediate: true,
      isSubcommand: true,
      run: async (args, context, argv) => (await import('./report.ts')).showSkills(argv?.join(' ') ?? args, context),
    },
    {
      name: 'make-skill',
      argumentHint: '[--user] [name] [wishes]',
      description: 'Turn this session into a skill',
      run: bound(async (args, context) => (await import('./make.ts')).makeSkill(args, context)),
    },
  ],
  needsTrust: (host, setup) => SKILL_FILES.needsTrust(host, setup),
  inventory: async (context) => (await import('./report.ts')).inventoryOf(await libraryOf(context).current(), context),
  check: async (checkup) => (await import('./report.ts')).checkSkills(checkup),
  load: skillHooks,
});
