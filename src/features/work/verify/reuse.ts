import type { ProjectTree } from '../../../plugin/files.ts';
import { type ToolOutput, toContent } from '../../../plugin/index.ts';

const FRESH_MS = 60_000;

export interface Pass {
  /** The session, the call's input and its folder. */
  key: string;
  output: ToolOutput;
  /** The project as the check left it. */
  tree: ProjectTree;
  endedAt: number;
}

/** Answers a repeated check from its last pass, once. If the model sends it again, it runs for the rest of the turn. */
export class PassCache {
  #pass: Pass | undefined;
  readonly #answered = new Set<string>();

  keep(pass: Pass): void {
    this.#pass = pass;
  }

  /** Gives the last pass's output if it is for `key` and no file has changed. The pass is forgotten either way. */
  take(key: string | undefined, tree: ProjectTree | undefined): ToolOutput | undefined {
    const pass = this.#pass;
    this.#pass = undefined;
    if (!pass || !tree || pass.key !== key || this.#answered.has(key)) return undefined;
    const age = Date.now() - pass.endedAt;
    const { files, skipped } = tree.since(pass.tree);
    if (age < 0 || age > FRESH_MS || files.length + skipped.length > 0) return undefined;
    this.#answered.add(key);
    const label = `[Not run again: it passed ${Math.ceil(age / 1000)}s ago and no file has changed since. To run it anyway, send it once more.]`;
    const { content, exitCode, stages } = pass.output;
    return {
      exitCode,
      stages,
      content: typeof content === 'string' ? `${content}\n${label}` : [...toContent(content), ...toContent(label)],
    };
  }

  startTurn(): void {
    this.#answered.clear();
  }
}
