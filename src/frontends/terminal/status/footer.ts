import { basename } from 'node:path';
import {
  type ClientSession,
  type PermissionMode,
  promptTokens,
  type SessionEvent,
  totalSpend,
} from '../../../service/client.ts';
import { formatCost, formatTokens } from '../../../util/index.ts';
import { clip, plain, visibleWidth } from '../look/layout.ts';
import type { Look } from '../look/look.ts';
import type { Colour } from '../look/theme.ts';

const BAR_CELLS = 8;

const MODES: Record<PermissionMode, [label: string, colour: Colour]> = {
  default: ['default', 'muted'],
  acceptEdits: ['accept edits', 'good'],
  auto: ['auto', 'good'],
  plan: ['plan', 'accent'],
  dontAsk: ['never ask', 'warn'],
  bypassPermissions: ['bypass', 'bad'],
};

/** One line of standing facts. As the width shrinks whole fields go, the least needed first. */
export class Footer {
  branch: string | undefined;
  readonly #session: ClientSession;
  readonly #badges = new Map<string, string>();

  constructor(session: ClientSession) {
    this.#session = session;
  }

  onEvent(event: SessionEvent): void {
    if (event.type !== 'badge') return;
    if (event.text) this.#badges.set(event.id, plain(event.text, 40));
    else this.#badges.delete(event.id);
  }

  render(width: number, look: Look, lead?: string): string {
    const { theme, t } = look;
    const { mode, model, cwd, setup } = this.#session.context;
    const { usage, costUsd } = totalSpend(this.#session.control.spend());
    const [label, colour] = MODES[mode] ?? MODES.default;
    const cached = Math.round((100 * usage.cacheRead) / promptTokens(usage));
    // Each with its rank: the highest is dropped first.
    let fields: [rank: number, text: string | undefined | false][] = [
      [0, lead],
      [0, theme[colour](t(label))],
      [0, setup.remote && theme.accent(`@${setup.remote.name}`)],
      [1, theme.muted(plain(model.id).replace(/^claude-/, ''))],
      ...Array.from(this.#badges.values(), (badge): [number, string] => [2, theme.accent(t(badge))]),
      [3, this.#context(model.info?.contextWindow, look)],
      [5, cached >= 0 && theme.muted(t(`cache ${cached}%`))],
      [4, costUsd !== undefined && theme.muted(formatCost(costUsd))],
      [6, theme.muted(plain(`${basename(cwd)}${this.branch ? ` (${this.branch})` : ''}`))],
    ];
    const line = (): string => fields.flatMap(([, text]) => text || []).join(theme.muted(' · '));
    for (let limit = 6; limit > 0 && visibleWidth(line()) > width; limit -= 1)
      fields = fields.filter(([rank]) => rank < limit);
    return clip(line(), width);
  }

  #context(window: number | undefined, { theme }: Look): string | undefined {
    const used = this.#session.contextTokens;
    if (!window) return used > 0 ? theme.muted(formatTokens(used)) : undefined;
    const share = Math.min(1, used / window);
    const filled = Math.round(share * BAR_CELLS);
    const paint = share > 0.85 ? theme.bad : share > 0.6 ? theme.warn : theme.accent;
    const figures = `${formatTokens(used)}/${formatTokens(window)} ${Math.round(share * 100)}%`;
    return `${paint('█'.repeat(filled))}${theme.rule('░'.repeat(BAR_CELLS - filled))} ${theme.muted(figures)}`;
  }
}
