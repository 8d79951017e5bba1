import { hang, plain } from '../look/layout.ts';
import type { Look } from '../look/look.ts';
import type { Block } from './scrollback.ts';
import type { ToolCard } from './tool-card.ts';

/** A run of calls that only look, folded into a line that names what they looked at. */
export class Lookups implements Block {
  readonly cards = new Set<ToolCard>();
  /** Something else has come after it. */
  isClosed = false;

  get isDone(): boolean {
    return this.isClosed && [...this.cards].every((card) => card.isDone);
  }

  render(width: number, look: Look): string[] {
    if (look.isExpanded) return [...this.cards].flatMap((card) => card.render(width, look));
    const byTool = new Map<string, Set<string>>();
    for (const { call } of this.cards)
      byTool.set(call.tool, (byTool.get(call.tool) ?? new Set<string>()).add(plain(call.summary, 120)));
    const runs = Array.from(byTool, ([tool, summaries]) => `${plain(tool)} ${[...summaries].join(', ')}`);
    return runs.length === 0 ? [] : hang('· ', runs.join(' · '), width).map(look.theme.muted);
  }
}
