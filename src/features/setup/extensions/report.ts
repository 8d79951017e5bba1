import type { Checkup, Context, Extension, InventoryItem } from '../../../plugin/index.ts';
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

/** The extensions themselves, and what the active ones have found. */
export async function wholeInventory(context: Context): Promise<InventoryItem[]> {
  const found = Array.from(managerOf(context).slots.values(), ({ module, active }) =>
    active?.extension.inventory?.(context).catch((error: unknown) => {
      context.ui.warn(`Extension ${module.name} failed: ${reasonOf(error)}`);
      return [];
    }),
  );
  return [...inventory(context), ...(await Promise.all(found)).flatMap((items) => items ?? [])];
}

/** Imports those that a session would, and activates none. One that can't be imported has only a check that says so. */
export async function importAll(checkup: Checkup): Promise<Extension[]> {
  const modules = await discover(checkup.host, checkup.setup, checkup.plugins);
  return Promise.all(modules.map((module) => importOne(module, checkup)));
}

async function importOne(module: Module, checkup: Checkup): Promise<Extension> {
  const { name, path, obstacle } = module;
  const subject = `Extension ${name}`;
  const failing = (status: 'warning' | 'broken', detail: string, remedy: string): Extension => ({
    name,
    check: async () => [{ subject, status, detail, remedy }],
  });
  if (obstacle) return failing('warning', `${path} is off.`, obstacle);
  try {
    const extension = await importExtension(module, checkup);
    const detail = `Imported ${path}. "harness extension status" activates it too.`;
    return {
      ...extension,
      check: async (given) => [{ subject, status: 'ok', detail }, ...((await extension.check?.(given)) ?? [])],
    };
  } catch (error) {
    return failing('broken', reasonOf(error), `Mend ${path}, or remove it.`);
  }
}
