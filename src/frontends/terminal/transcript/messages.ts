// The blocks that hold no more than some text.
import type { UserPart, View } from '../../../service/client.ts';
import { formatDuration, sanitize } from '../../../util/index.ts';
import { clip, hang, pad, plain, visibleWidth, wrap } from '../look/layout.ts';
import type { Block } from './scrollback.ts';
import { renderView } from './view.ts';

const FOLDED_MESSAGE_ROWS = 20;

export function userMessage(parts: readonly UserPart[]): Block {
  const text = parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
  const attached = parts.flatMap((part) => (part.type === 'note' && part.path ? plain(part.path) : []));
  return {
    isDone: true,
    render(width, { theme, t, preferences, isExpanded, hasColour }) {
      if (text === '') return [];
      const rows = hang('› ', sanitize(text), width - 1);
      const hidden = isExpanded || rows.length <= FOLDED_MESSAGE_ROWS + 1 ? 0 : rows.splice(FOLDED_MESSAGE_ROWS).length;
      const widest = rows.reduce((most, row) => Math.max(most, visibleWidth(row)), 0);
      const remarks = [
        ...(hidden > 0 ? [t(`… ${hidden} more lines (ctrl+o)`)] : []),
        ...attached.map((path) => t(`attached ${path}`)),
      ];
      return [
        ...rows.map((row) =>
          preferences.highlight && hasColour ? theme.band(theme.onBand(pad(row, widest + 1))) : theme.bold(row),
        ),
        ...remarks.map((remark) => theme.muted(clip(`  ${remark}`, width))),
      ];
    },
  };
}

/** A slash command as it was typed, but for the words of a search, which would be its nearest match. */
export function commandEcho(text: string): Block {
  const line = `› ${plain(text).replace(/^(\/search) .*/, '$1')}`;
  return { isDone: true, render: (width, { theme }) => [theme.muted(clip(line, width))] };
}

export function notice(tone: 'muted' | 'warn' | 'bad', text: string): Block {
  return {
    isDone: true,
    render: (width, { theme, t }) =>
      (tone === 'muted' ? wrap(t(sanitize(text)), width) : hang('! ', t(sanitize(text)), width)).map(theme[tone]),
  };
}

export function elapsed(ms: number): Block {
  return {
    isDone: true,
    render: (width, { theme, t, preferences }) =>
      preferences.timer ? [theme.muted(clip(t(`took ${formatDuration(ms)}`), width))] : [],
  };
}

export function shown(view: View): Block {
  return { isDone: true, render: (width, look) => renderView(view, width, look) };
}
