import type { Checkup, Context, Finding, InventoryItem } from '../../../plugin/index.ts';
import { discover, type Module } from './discovery.ts';
import { importExtension, reasonOf } from './import.ts';
import { managerOf } from './manager.ts';

export function inventory(context: Context): InventoryItem[] {
  return [...managerOf(context).slots.values()].map(({ module, active, fault }) => {
    const { tools = [], commands = [] } = active?.extension ?? {};
    const parts = [...tools.map(({ name }) => name), ...commands.map(({ name }) => `/${name}`)].join(', ');
    const detail = active ? `active${parts && `: ${parts}`}` : 'inactive';
    return { kind: 'extension', name: module.name, source: module.path, detail, fault };
  });
}

/** Imports those that a session would, and activates none. */
export async function check(checkup: Checkup): Promise<Finding[]> {
  const modules = await discover(checkup.host, checkup.setup, checkup.plugins);
  return Promise.all(modules.map((module) => checkModule(module, checkup)));
}

async function checkModule(module: Module, checkup: Checkup): Promise<Finding> {
  const { name, path, obstacle } = module;
  const subject = `Extension ${name}`;
  if (obstacle) return { subject, status: 'warning', detail: `${path} is off.`, remedy: obstacle };
  return importExtension(module, checkup, () => {}).then(
    () => ({ subject, status: 'ok', detail: `Imported ${path}. "harness extension status" activates it too.` }),
    (error: unknown) => ({ subject, status: 'broken', detail: reasonOf(error), remedy: `Mend ${path}, or remove it.` }),
  );
}
