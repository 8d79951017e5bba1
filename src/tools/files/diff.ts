import { structuredPatch } from 'diff';
import type { FileDiff } from '../../core/ui.ts';
import { countLines, headOf } from '../../util/index.ts';

const MAX_DIFF_LINES = 2000;
const MAX_PATCH_CHARS = 64 * 1024;

/** `undefined` stands for a file that is not there. */
export function diffOf(path: string, before: string | undefined, after: string | undefined): FileDiff {
  const [oldText, newText] = [before ?? '', after ?? ''];
  const [oldCount, newCount] = [countLines(oldText), countLines(newText)];
  const marked = (text: string, sign: string): string[] =>
    text === ''
      ? []
      : text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => sign + line);
  const hunks = structuredPatch('', '', oldText, newText, '', '', { context: 3, maxEditLength: MAX_DIFF_LINES })
    ?.hunks ?? [
    {
      oldStart: 1,
      oldLines: oldCount,
      newStart: 1,
      newLines: newCount,
      lines: [...marked(oldText, '-'), ...marked(newText, '+')],
    },
  ];
  const lines = hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  const patch = lines.map((line) => line.replace(/\r$/, '')).join('\n');
  return {
    path,
    change: before === undefined ? 'created' : after === undefined ? 'deleted' : 'edited',
    added: lines.filter((line) => line.startsWith('+')).length,
    removed: lines.filter((line) => line.startsWith('-')).length,
    isCut: patch.length > MAX_PATCH_CHARS || undefined,
    patch: (patch.length > MAX_PATCH_CHARS
      ? `${headOf(patch, MAX_PATCH_CHARS)}\n\\ The rest is too long to show`
      : patch
    ).toWellFormed(),
  };
}
