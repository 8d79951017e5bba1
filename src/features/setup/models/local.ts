import type { Context } from '../../../plugin/index.ts';
import {
  availableMemory,
  finishedName,
  llamaPackages,
  OFFERS,
  Supply,
  sourceOf,
  withAlternatives,
} from '../../../plugin/providers.ts';
import { ensureInstalled } from '../../../plugin/shell.ts';
import { formatBytes, UsageError } from '../../../util/index.ts';

/** The offered models, and then the other files on the shelf. */
export function listLocal({ setup, model, ui }: Context): void {
  const supply = new Supply(setup);
  const chosen = model.provider === 'local' ? model.id : supply.defaults()[0];
  const files = supply.shelf.files();
  const paths = OFFERS.map(({ name }) => supply.pathOf(name));
  const offered = OFFERS.map(({ name, memory, remark }, at) => {
    const size = files.find((file) => supply.shelf.pathOf(file) === paths[at])?.size;
    return [name === chosen ? '*' : '', name, formatBytes(memory), size ? formatBytes(size) : '', remark];
  });
  const others = files
    .filter((file) => !paths.includes(supply.shelf.pathOf(file)))
    .map((file) => {
      const name = finishedName(file);
      const isGguf = /\.gguf$/i.test(name);
      const remark = isGguf && name === file.path ? '' : 'Unfinished';
      return ['', isGguf ? `${file.repository}/${name}` : file.repository, '', formatBytes(file.size), remark];
    });
  ui.show({
    kind: 'table',
    title: `Models for --provider local. ${formatBytes(availableMemory())} of memory is available.`,
    rows: [['', 'Name', 'Memory', 'On disk', ''], ...offered, ...others],
  });
}

/** Fetches all that the model needs, so that it then runs with no network. */
export async function pullLocal(name: string | undefined, { setup, model, ui, signal }: Context): Promise<void> {
  const supply = new Supply(setup);
  const inUse = model.provider === 'local' && !supply.defaults().includes(model.id) ? model.id : undefined;
  const wanted = name ?? inUse;
  try {
    const found = await supply.obtain(wanted ? [wanted] : supply.defaults(), { ui, signal, isOrdered: true });
    await ensureInstalled(llamaPackages(), { ...setup, ui, signal });
    ui.show(`${found.name} is in ${found.path}. Use it with --provider local --model ${found.name}.`);
  } catch (error) {
    throw withAlternatives(error);
  }
}

export async function removeLocal(name: string, { setup, ui, signal }: Context): Promise<void> {
  const source = sourceOf(name, setup);
  if ('path' in source)
    throw new UsageError(`${source.path} is a file of your own. Only downloaded models are removed.`);
  const freed = await new Supply(setup).shelf.remove(source, signal);
  if (freed === 0) throw new UsageError(`${name} is not downloaded.`);
  ui.show(`Removed ${name}, which frees ${formatBytes(freed)}.`);
}
