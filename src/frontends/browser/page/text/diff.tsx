import { useState } from 'preact/hooks';
import { type FileDiff, plural, spellHidden } from '../../../../service/portable.ts';

const FOLDED_ROWS = 40;
const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'gap', '\\': 'gap' };

/** For text that a person is to judge, in which nothing may hide or change places. */
export const revealed = (text: string): string =>
  spellHidden(text, (character) => `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}›`);

/** `isWhole` folds nothing away. */
export function Diff({ file, isWhole }: { file: FileDiff; isWhole?: boolean }) {
  const [isUnfolded, setUnfolded] = useState(isWhole);
  const rows = numbered(file.patch);
  const hidden = isUnfolded || rows.length < FOLDED_ROWS + 5 ? 0 : rows.splice(FOLDED_ROWS).length;
  return (
    <div class="diff">
      <div class="diff-head">
        <span class="path">{revealed(file.path)}</span>
        {file.change !== 'edited' && <span class="muted">{file.change}</span>}
        <span class="good">+{file.added}</span>
        <span class="bad">−{file.removed}</span>
      </div>
      {rows.map(({ number, sign, text }) => (
        <div class={`diff-row ${KINDS[sign] ?? ''}`}>
          <span class="number" aria-hidden="true">
            {number}
          </span>
          <span class="sign">{sign === '+' || sign === '-' ? sign : ''}</span>
          <span>{revealed(text)}</span>
        </div>
      ))}
      {hidden > 0 && (
        <button type="button" class="more" onClick={() => setUnfolded(true)}>
          Show {plural(hidden, 'more line')}
        </button>
      )}
    </div>
  );
}

function numbered(patch: string): { number?: number; sign: string; text: string }[] {
  let [before, after] = [0, 0];
  return (patch === '' ? [] : patch.split(/\r?\n/)).flatMap((line, at) => {
    const [sign = ' ', text] = [line[0], line.slice(1)];
    if (sign === '@') {
      [before = 0, after = 0] = Array.from(line.matchAll(/[-+](\d+)/g), ([, number]) => Number(number));
      return at === 0 ? [] : { sign, text: '⋯' };
    }
    if (sign === '\\') return { sign, text };
    const number = sign === '-' ? before : after;
    if (sign !== '+') before += 1;
    if (sign !== '-') after += 1;
    return { number, sign, text };
  });
}
