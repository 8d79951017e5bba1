import type { Agent } from './agent.ts';
import type { Extension } from './extension.ts';

/** Adds an extension to a running session, whole or not at all. Gives the way to take it out again. */
export async function mount(
  { context, hooks, tools: present }: Agent,
  extension: Extension,
): Promise<() => Promise<void>> {
  const { name, tools = [], commands = [] } = extension;
  const taken = [
    ...present.map((tool) => tool.name),
    ...context.catalogue.commands().map((command) => `/${command.name}`),
  ];
  for (const wanted of [...tools.map((tool) => tool.name), ...commands.map((command) => `/${command.name}`)]) {
    if (taken.includes(wanted)) throw new Error(`The name ${wanted} is taken.`);
    taken.push(wanted);
  }
  await hooks.add(extension);
  const owner = `extension ${name}`;
  context.catalogue.offer(owner, { tools, commands });
  return async () => {
    context.catalogue.offer(owner, undefined);
    await hooks.remove(extension);
  };
}
