import type { Choice } from '../../../service/client.ts';
import { clip, pad, plain, visibleWidth, windowAround } from '../look/layout.ts';
import type { Look } from '../look/look.ts';

/** At most `height` rows of a list, with the selected one marked and in sight. */
export function choiceRows(
  choices: readonly Choice[],
  selected: number,
  width: number,
  height: number,
  { theme, t }: Look,
): string[] {
  const { start, shown } = windowAround(choices, selected, height);
  const labels = shown.map(({ label }) => t(plain(label)));
  const widest = Math.max(0, ...labels.map(visibleWidth));
  const room = shown.some(({ detail }) => detail) ? Math.max(18, Math.floor(width * 0.6)) : width;
  const column = Math.min(widest, room, width - 2);
  return shown.map(({ detail }, at) => {
    const label = clip(labels[at] ?? '', column);
    const marked = start + at === selected ? theme.accent(theme.bold(`› ${label}`)) : `  ${label}`;
    return detail && width - column > 10
      ? clip(`${pad(marked, column + 4)}${theme.muted(t(plain(detail)))}`, width)
      : marked;
  });
}
