import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePatch } from '../../src/tools/files/patch-parser.ts';
import { applyHunks } from '../../src/tools/files/patch-text.ts';
import { textOf } from '../support/arbitraries.ts';

const OPENINGS = ['', '*** Update File: f\n', '*** Add File: f\n', '--- a/f\n+++ b/f\n@@\n', 'diff --git a/f b/f\n'];
const LINES =
  `@@|@@ a|@@ -1,2 +1 @@|@@ -0,0 +1 @@|@@ -99 +99 @@|-a|+a| a|-b|+  c| b\r||\\ No newline at end of file|--- a/f
  +++ /dev/null|*** End of File|*** Move to: g|*** Delete File: g|rename to "\\303"|-- `.split(/\||\n +/);

test('any jumble of patch lines applies, or is refused in a sentence', () => {
  const patches = fc.tuple(
    fc.constantFrom(...OPENINGS),
    textOf(
      LINES.map((line) => `${line}\n`),
      6,
    ),
    fc.constantFrom('', '*** End Patch'),
  );
  fc.assert(
    fc.property(patches, textOf(['a\n', 'b\r\n', '  a\n', '\n', 'b'], 5), (parts, text) => {
      try {
        for (const { hunks } of parsePatch(parts.join(''))) expect(applyHunks(text, hunks)).not.toContain('undefined');
      } catch (error) {
        expect(String(error)).toMatch(/^Error: (?:The patch|Hunk \d|Line \d)/);
      }
    }),
  );
});

test('a patch with very long runs of blank lines and spaces is read', () => {
  const [name, blanks] = [`a${' '.repeat(500_000)}b`, '\n'.repeat(200_000)];
  const [{ to, hunks }] = parsePatch(`*** Add File: ${name}\n+a\n${blanks}+b\n*** End Patch`);
  expect([to.length, hunks[0].lines.length]).toEqual([name.length, 200_002]);
});
