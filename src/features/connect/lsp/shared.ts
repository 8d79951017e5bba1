import type { Context, ServiceKey } from '../../../plugin/index.ts';
import type { Pool } from './pool.ts';

/** What a session shares with its children. There is no pool until a server is first wanted. */
interface Shared {
  pool?: Pool;
}

export const SHARED: ServiceKey<Shared> = { name: 'lsp', isInherited: true };

export const sharedBy = (context: Context): Shared => context.service(SHARED) ?? {};
