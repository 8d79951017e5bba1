import type { Context } from '../../../plugin/index.ts';
import { availableMemory, LocalModels } from '../../../plugin/providers.ts';
import { formatBytes } from '../../../util/index.ts';

export function listLocal({ setup, model, ui }: Context): void {
  const models = new LocalModels(setup);
  const chosen = model.provider === 'local' ? model.id : models.defaults()[0];
  const rows = models
    .list()
    .map(({ name, memory, size, remark = '', isUnfinished }) => [
      memory && name === chosen ? '*' : '',
      name,
      memory ? formatBytes(memory) : '',
      size === undefined ? '' : formatBytes(size),
      isUnfinished ? 'Unfinished' : remark,
    ]);
  ui.show({
    kind: 'table',
    title: `Models for --provider local. ${formatBytes(availableMemory())} of memory is available.`,
    rows: [['', 'Name', 'Memory', 'On disk', ''], ...rows],
  });
}

export async function pullLocal(name: string | undefined, { setup, model, ui, signal }: Context): Promise<void> {
  const models = new LocalModels(setup);
  const inUse = model.provider === 'local' && !models.defaults().includes(model.id) ? model.id : undefined;
  const found = await models.pull(name ?? inUse, ui, signal);
  ui.show(`${found.name} is in ${found.path}. Use it with --provider local --model ${found.name}.`);
}

export async function removeLocal(name: string, { setup, ui, signal }: Context): Promise<void> {
  const freed = await new LocalModels(setup).remove(name, signal);
  ui.show(`Removed ${name}, which frees ${formatBytes(freed)}.`);
}
