import type { Checkup, Finding } from '../../core/checkup.ts';
import type { Context, InventoryItem } from '../../core/extension.ts';
import { discover } from './discovery.ts';
import { managerOf } from './manager.ts';

export function inventory(context: Context): InventoryItem[] {
  return [...managerOf(context).slots.values()].map(({ module, active, fault }) => {
    const { tools = [], commands = [] } = active?.extension ?? {};
    const parts = [...tools.map(({ name }) => name), ...commands.map(({ name }) => `/${name}`)].join(', ');
    const detail = active ? `active${parts && `: ${parts}`}` : 'inactive';
    return { kind: 'extension', name: module.name, source: module.path, detail, fault };
  });
}

/** The doctor runs none of their code. */
export async function check({ host, setup }: Checkup): Promise<Finding[]> {
  return (await discover(host, setup, [])).map(({ name, path, obstacle }): Finding => {
    const subject = `Extension ${name}`;
    return obstacle
      ? { subject, status: 'warning', detail: `${path} is off.`, remedy: obstacle }
      : { subject, status: 'ok', detail: `Found ${path}. "harness extension status" runs it.` };
  });
}
