import { type Context, controlOf, localCwd } from '../../../plugin/index.ts';
import { absolutePath, didYouMean, UsageError } from '../../../util/index.ts';
import { moduleAt } from './discovery.ts';
import { managerOf, type Slot } from './manager.ts';
import { PROJECT_FOLDER } from './places.ts';
import { inventory } from './report.ts';

export async function runExtension(argv: string[], context: Context): Promise<void> {
  const [verb = 'status', subject, ...extra] = argv;
  if (verb === 'status' && !subject) return status(context);
  if (verb === 'activate' && subject && extra.length === 0) return activate(subject, context);
  if (verb === 'deactivate' && subject && extra.length === 0) return deactivate(subject, context);
  throw new UsageError('Use /extension status, /extension activate NAME or PATH, or /extension deactivate NAME.');
}

function status(context: Context): void {
  const rows = inventory(context).map(({ name, detail = '', source, fault }) => [name, detail, fault ?? source]);
  context.ui.show(
    rows.length > 0 ? { kind: 'table', rows } : `There are none. Put one in ${PROJECT_FOLDER}, here or at home.`,
  );
}

function slotNamed(name: string, context: Context): Slot {
  const { slots } = managerOf(context);
  const slot = slots.get(name);
  if (!slot) throw new UsageError(`There is no extension ${name}.${didYouMean(name, [...slots.keys()])}`);
  return slot;
}

async function activate(subject: string, context: Context): Promise<void> {
  const manager = managerOf(context);
  const name = /\/|\.m?[jt]s$/.test(subject) ? await nameByPath(subject, context) : subject;
  // This finds new code, and asks for trust in what has changed.
  await manager.sparing(name, () => controlOf(context).reload());
  const slot = slotNamed(name, context);
  slot.isTurnedOff = false;
  if (!slot.module.obstacle) await manager.activate(slot);
  if (slot.fault) throw new Error(`Extension ${name} was not activated: ${slot.fault}`);
  context.ui.show(`Activated ${name}.`);
}

async function nameByPath(path: string, context: Context): Promise<string> {
  const module = await moduleAt(context.local, absolutePath(path, localCwd(context.setup), context.setup.home));
  if (!module) throw new UsageError(`${path} is not a module, nor a folder with an index.mjs.`);
  managerOf(context).named.unshift(module);
  return module.name;
}

async function deactivate(name: string, context: Context): Promise<void> {
  const slot = slotNamed(name, context);
  if (slot.module.isManaged) throw new UsageError(`Managed settings keep ${name} active.`);
  Object.assign(slot, { isTurnedOff: true, fault: undefined });
  await managerOf(context).deactivate(slot);
  context.ui.show(`Deactivated ${name}, for this session.`);
}
