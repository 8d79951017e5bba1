import type { Context } from '../../../plugin/index.ts';
import type { Kernel } from './kernel.ts';

const create = (): { kernel?: Kernel } => ({});

/** Holds a session's kernel once it has run code, so that hooks need load nothing to find that there is none. */
export const slotOf = (context: Context): { kernel?: Kernel } => context.once(create);
