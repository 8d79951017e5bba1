import type { Context } from '../../../plugin/index.ts';

interface MemoryState {
  /** The folders' change times when the search index was last compared with their files. Cleared to force a comparison. */
  indexedStamps?: string;
  /** The model has the current list of memories. Cleared when they change without its knowledge. */
  isListTold?: boolean;
}

const create = (): MemoryState => ({});

export const memoryStateOf = (context: Context): MemoryState => context.once(create);
