import type { JsonObject } from '../../util/index.ts';
import type { DefinitionFile } from './places.ts';

/** What a skill and an agent have in common. */
export interface Definition {
  /** The rules that it adds while it runs. In a project's file, these and its hooks wait for trust. */
  allow?: string[];
  hooks?: unknown;
  /** Why a part of it is not in force. */
  flaws: string[];
}

/** How one kind of Markdown file is read. */
export interface Format<D extends Definition> {
  /** The fields of its frontmatter. */
  fields: readonly string[];
  /** Throws, with the reason, for a file that is of no use. */
  parse(fields: JsonObject, body: string, file: DefinitionFile): D;
  /** All that its rules and hooks would do, for the question about trust. Stored trust knows it by this very text. */
  describePowers(definition: D, file: DefinitionFile, shownHooks: string): string;
}

/** One file: its definition, or why it has none. */
export interface Entry<D> {
  file: DefinitionFile;
  definition?: D;
  fault?: string;
  /** Why it is left out, or goes without its rules and hooks, until the project is trusted. */
  untrusted?: string;
}
