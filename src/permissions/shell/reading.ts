import type { Arg } from './words.ts';

/** How much a program shows of the paths that it is given. */
export type Depth = 'none' | 'names' | 'content' | 'tree';

export interface ReadScope {
  depth: Depth;
  /** Every argument that could be a path. Those that turn out to name nothing are harmless. */
  paths: Arg[];
  /** In a folder that it is given, it follows links to wherever they lead. */
  followsLinks?: boolean;
  git?: {
    /** Where it is told to work. */
    folder: string;
    /** Whether it shows files as they are stored there. */
    showsStored: boolean;
    /** The files that it names in a commit, which need not exist now. */
    stored: Arg[];
  };
}
