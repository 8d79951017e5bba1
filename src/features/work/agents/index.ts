import { defineExtension, defineTool, editing } from '../../../plugin/index.ts';
import agentDescription from './agent.md';
import applyDescription from './apply.md';
import { AGENT_INPUT } from './input.ts';
import { PROFILE_FILES } from './profiles.ts';
import { agentHooks } from './session.ts';
import { SETTINGS } from './settings.ts';

const agent = defineTool({
  name: 'Agent',
  description: agentDescription,
  lean: false,
  inputSchema: AGENT_INPUT,
  prepare: async (input, context) => (await import('./tool.ts')).prepareAgent(input, context),
});

const apply = defineTool({
  name: 'ApplyChanges',
  description: applyDescription,
  deferred: true,
  inputSchema: {
    type: 'object',
    properties: { name: { type: 'string' }, abort_on_conflict: { type: 'boolean' } },
    required: ['name'],
  },
  prepare: async ({ name, abort_on_conflict = false }, context) =>
    (await import('./apply.ts')).prepareApply(name, abort_on_conflict, context),
});
const applyChanges = editing(apply, () => ({ paths: [] }));

/** Subagents and their profiles. */
export const agents = defineExtension({
  name: 'agents',
  onlyAppends: true,
  tools: [agent, applyChanges],
  commands: [
    {
      name: 'agents',
      description: 'List the types of subagent',
      isImmediate: true,
      run: async (_args, context) => (await import('./report.ts')).showProfiles(context),
    },
    {
      name: 'tasks',
      argumentHint: '[attach [ID] | stop ID]',
      description: 'Show or hide the running agents and background jobs',
      isImmediate: true,
      run: async (args, context) => (await import('./tasks.ts')).runTasks(args, context),
    },
  ],
  settings: { agents: SETTINGS },
  needsTrust: (host, setup) => PROFILE_FILES.needsTrust(host, setup),
  inventory: async (context) => (await import('./report.ts')).inventoryOf(context),
  check: async (checkup) => (await PROFILE_FILES.check('Agents', checkup)).findings,
  load: agentHooks,
});
