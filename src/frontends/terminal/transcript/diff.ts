import type { FileDiff } from '../../../service/client.ts';
import { breakAtEdge, clip, revealed } from '../look/layout.ts';
import type { Look } from '../look/look.ts';

export function diffHeading({ path, added, removed }: FileDiff, { theme }: Look): string {
  const counts = [added > 0 && theme.good(`+${added}`), removed > 0 && theme.bad(`-${removed}`)].filter(Boolean);
  return `${theme.bold(revealed(path).replaceAll('\n', '␊'))}  ${counts.join(' ')}`.trimEnd();
}

/** Each line with its number and sign. Changed lines are wrapped, since the change may lie at their end. */
export function diffRows({ patch }: FileDiff, width: number, { theme }: Look): string[] {
  const lines = numbered(patch);
  const digits = lines.reduce((most, { number }) => Math.max(most, number.length), 3);
  return lines.flatMap(({ number, sign, text }) => {
    const paint = sign === '+' ? theme.good : sign === '-' ? theme.bad : theme.muted;
    const room = width - digits - 4;
    return (sign === ' ' ? [clip(revealed(text), room)] : breakAtEdge(revealed(text), room)).map(
      (row, at) => `${theme.muted((at === 0 ? number : '').padStart(digits + 1))} ${paint(`${sign} ${row}`.trimEnd())}`,
    );
  });
}

function numbered(patch: string): { number: string; sign: string; text: string }[] {
  let [before, after] = [0, 0];
  return (patch === '' ? [] : patch.split('\n')).flatMap((line, at) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      return at === 0 ? [] : { number: '⋮', sign: ' ', text: '' };
    }
    const sign = line[0] ?? ' ';
    if (!'+- '.includes(sign)) return { number: '', sign: ' ', text: line };
    const number = String(sign === '-' ? before : after);
    before += Number(sign !== '+');
    after += Number(sign !== '-');
    return { number, sign, text: line.slice(1) };
  });
}
