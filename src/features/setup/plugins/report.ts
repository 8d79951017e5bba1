import type { Checkup, Context, Finding, InventoryItem } from '../../../plugin/index.ts';
import { oneLine } from '../../../util/index.ts';
import { listPlugins } from './roster.ts';

export async function inventory({ local, setup }: Context): Promise<InventoryItem[]> {
  return (await listPlugins(local, setup, 'all')).map(({ id, source, isEnabled, contents, faults }) => ({
    kind: 'plugin',
    name: id,
    source,
    detail: oneLine(
      [isEnabled ? 'enabled' : 'disabled', contents?.version, contents?.description].filter(Boolean).join(', '),
    ),
    fault: faults.join(' ') || undefined,
  }));
}

export async function check({ host, setup }: Checkup): Promise<Finding[]> {
  return (await listPlugins(host, setup, 'enabled')).map(({ id, source, contents, faults }): Finding => {
    const subject = `Plugin ${id}`;
    if (faults.length === 0) return { subject, status: 'ok', detail: `In ${source}.` };
    const remedy = `Mend it, or run "harness plugin disable ${id}".`;
    return { subject, status: contents ? 'warning' : 'broken', detail: faults.join(' '), remedy };
  });
}
