import { hashOf } from '../core/hash.ts';
import { isLean, originOf } from '../core/model.ts';
import { VERSION } from '../core/version.ts';
import { offeredTools } from '../tools/index.ts';
import { toolIndex } from '../tools/tool-search.ts';
import type { Agent } from './agent.ts';
import leanPrompt from './lean-prompt.md';
import builtInPrompt from './system-prompt.md';

/** Fixes the system prompt and the tools. A session keeps those in its log until what they were made from changes. */
export async function renewEpoch(agent: Agent): Promise<void> {
  const { journal, runtime, instructions } = agent;
  const model = agent.requests.main;
  const tools = offeredTools(agent.visibleTools(), model);
  const authors = runtime.extensions.flatMap(({ name, prompt }) => (prompt ? name : []));
  const basis = hashOf(JSON.stringify([VERSION, originOf(model), instructions, authors, tools, runtime.folders]));
  if (journal.state.epoch?.basis === basis) return;

  const sections = [
    instructions.system ?? (isLean(model) ? leanPrompt.trim() : `${builtInPrompt}\n${await surroundings(agent)}`),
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

/** What differs from one session to the next is told in notes, so that sessions share a server's cache of the prompt. */
export function pinSessionFacts(agent: Agent): void {
  const { context, instructions, scratch } = agent;
  const isBrief = isLean(agent.requests.main);
  context.pin('tools', toolIndex(agent.deferredTools(), isBrief));
  const isTold = instructions.system === undefined && !isBrief;
  context.pin('scratch', isTold ? `Your private scratch folder, for temporary files: ${scratch.path}` : undefined);
}

async function surroundings({ runtime }: Agent): Promise<string> {
  const { system, shell } = await runtime.workspace.machine();
  const [project, ...added] = runtime.folders;
  return [
    `Project (relative paths start here): ${project}`,
    ...added.map((folder) => `Added folder: ${folder}`),
    `Machine: ${system}. Shell: ${shell}`,
  ].join('\n');
}
