import { isLean, originOf } from '../core/model.ts';
import { offeredTools } from '../tools/index.ts';
import { toolIndex, toolSearch } from '../tools/tool-search.ts';
import { hashOf, VERSION } from '../util/index.ts';
import type { Agent } from './agent.ts';
import leanPrompt from './lean-prompt.md';
import fullPrompt from './system-prompt.md';

/** Fixes the system prompt and the tools. A session keeps those in its log until what they were made from changes. */
export async function renewEpoch(agent: Agent): Promise<void> {
  const { journal, runtime, instructions } = agent;
  const model = agent.requests.main;
  const visible = agent.visibleTools();
  const declared = visible.filter((tool) => runtime.tools.includes(tool));
  const mayGrow =
    declared.length < visible.length ||
    runtime.offers.all().some(({ pending }) => pending && agent.mayUse(pending.prefix));
  // Offers come and go, and a new epoch costs the cache and the model's reasoning. One that comes late is deferred.
  const steady = offeredTools(declared, model, mayGrow);
  const authors = agent.hooks.extensions.flatMap(({ name, revision = '', prompt }) => (prompt ? name + revision : []));
  const basis = hashOf(JSON.stringify([VERSION, originOf(model), instructions, authors, steady, runtime.folders]));
  if (journal.state.epoch?.basis === basis) return;

  const sections = [
    instructions.system ?? (await builtInPrompt(agent)),
    ...(await agent.hooks.promptSections()),
    instructions.append,
  ];
  journal.append({
    type: 'epoch',
    basis,
    model: originOf(model),
    system: sections.filter(Boolean).join('\n\n'),
    tools: offeredTools(visible, model, mayGrow),
  });
}

/** What differs from one session to the next is told in notes, so that sessions share a server's cache of the prompt. */
export function pinSessionFacts(agent: Agent): void {
  const { context, instructions, scratch } = agent;
  const isBrief = isLean(agent.requests.main);
  const canSearch = agent.visibleTools().includes(toolSearch);
  context.pin('tools', toolIndex(agent.deferredTools(), isBrief || !canSearch));
  const isTold = instructions.system === undefined && !isBrief;
  context.pin('scratch', isTold ? `Your private scratch folder, for temporary files: ${scratch.path}` : undefined);
}

async function builtInPrompt({ runtime, requests }: Agent): Promise<string> {
  const [project, ...others] = runtime.folders;
  const added = others.map((folder) => `Added folder: ${folder}`);
  // Told the project's path, a small model spells it out in every call.
  if (isLean(requests.main)) return [leanPrompt.trim(), ...added].join('\n');
  const { system, shell } = await runtime.workspace.machine();
  return [
    fullPrompt,
    `Project (relative paths start here): ${project}`,
    ...added,
    `Machine: ${system}. Shell: ${shell}`,
  ].join('\n');
}
