import { hashOf } from '../core/hash.ts';
import { originOf } from '../core/model.ts';
import { VERSION } from '../core/version.ts';
import { offeredTools } from '../tools/index.ts';
import type { Agent } from './agent.ts';
import builtInPrompt from './system-prompt.md';

/** Fixes the system prompt and the tools. A session keeps those in its log until what they were made from changes. */
export async function renewEpoch(agent: Agent): Promise<void> {
  const { journal, runtime, scratch, instructions } = agent;
  const model = agent.requests.main;
  const tools = offeredTools(agent.visibleTools(), model);
  const authors = runtime.extensions.flatMap(({ name, prompt }) => (prompt ? name : []));
  const basis = hashOf(
    JSON.stringify([VERSION, originOf(model), instructions, authors, tools, runtime.folders, scratch.path]),
  );
  if (journal.state.epoch?.basis === basis) return;

  const sections = [
    instructions.system ?? `${builtInPrompt}\n${await surroundings(agent)}`,
    ...(await agent.hooks.promptSections()),
    instructions.append,
  ];
  journal.append({
    type: 'epoch',
    basis,
    model: originOf(model),
    system: sections.filter(Boolean).join('\n\n'),
    tools,
  });
}

async function surroundings({ runtime, scratch }: Agent): Promise<string> {
  const { system, shell } = await runtime.workspace.machine();
  const [project, ...added] = runtime.folders;
  return [
    `Project (relative paths start here): ${project}`,
    ...added.map((folder) => `Added folder: ${folder}`),
    `Machine: ${system}. Shell: ${shell}`,
    `Your private scratch folder, for temporary files: ${scratch.path}`,
  ].join('\n');
}
