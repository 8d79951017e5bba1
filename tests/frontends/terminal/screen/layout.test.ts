// Properties of the drawing, over more cases than a process for each would allow.
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { visibleWidth } from '../../../../src/frontends/terminal/look/layout.ts';
import { Look } from '../../../../src/frontends/terminal/look/look.ts';
import { loadMarkdown } from '../../../../src/frontends/terminal/markdown/inline.ts';
import { MarkdownStream } from '../../../../src/frontends/terminal/markdown/stream.ts';
import { Lookups } from '../../../../src/frontends/terminal/transcript/lookups.ts';
import { notice, shown, userMessage } from '../../../../src/frontends/terminal/transcript/messages.ts';
import { Reasoning } from '../../../../src/frontends/terminal/transcript/reasoning.ts';
import { Scrollback } from '../../../../src/frontends/terminal/transcript/scrollback.ts';
import { ToolCard } from '../../../../src/frontends/terminal/transcript/tool-card.ts';
import { Wordmark } from '../../../../src/frontends/terminal/transcript/wordmark.ts';
import { sanitize } from '../../../../src/util/escapes.ts';

beforeAll(loadMarkdown);

const WORDS = ['word ', 'x'.repeat(45), '中文字符', '👩‍👩‍👧', '🇯🇵', 'é', '❤️', '\t', '    ', '\n', '\n\n', '\r\n'];
const MARKUP = ['**', '*', '`', '\n# ', '\n- ', '\n12. ', '\n> ', '> ', '\n| a | b |', '\n|-|-:|\n|', '|', '[a](b)'];
const ESCAPES = ['\x1b', '[2J', '\x1b]0;x\x07', '\x9b', '\x1b[41m', '&#27;', '[a](&#27;c)', '\b', '\u202e'];
const textOf = (pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 60, size: 'max' }).map((all) => all.join(''));
const anyText = textOf([...WORDS, ...MARKUP, ...ESCAPES]);
const anyWidth = fc.integer({ min: 20, max: 90 });

function streamed(chunks, width) {
  const [look, page] = [new Look({}, {}), new Scrollback()];
  const stream = new MarkdownStream(page);
  const lines = chunks.flatMap((chunk) => {
    stream.push(chunk);
    page.live(width, 10, look);
    return page.takeFinished(width, look);
  });
  stream.end();
  return [...lines, ...page.takeFinished(width, look)];
}

test('markdown comes out the same however it is chunked', () => {
  const markdown = textOf([...WORDS, ...MARKUP, ...ESCAPES, '\n```\n', '\n~~~', 'long '.repeat(130)]);
  fc.assert(
    fc.property(markdown, fc.array(fc.nat(), { maxLength: 12 }), anyWidth, (text, places, width) => {
      const cuts = [0, ...places.map((place) => place % (text.length + 1)).sort((a, b) => a - b)];
      const chunks = cuts.map((cut, at) => text.slice(cut, cuts[at + 1]));
      expect(streamed(chunks, width)).toEqual(streamed([text], width));
    }),
    { numRuns: 100 },
  );
});

function blocksOf(text) {
  const diff = {
    kind: 'diff',
    files: [{ path: text, change: 'edited', added: 1, removed: 1, patch: `@@ -1 +1 @@\n-${text}\n+${text}` }],
  };
  const card = (facts, result) => {
    const message = { content: [{ type: 'text', text }] };
    const ending = result && { status: result.outcome, result: { message, ...result }, ms: 4_000_000 };
    const made = new ToolCard({ tool: text, summary: text, time: 0, status: 'running', ...facts, ...ending });
    made.addOutput(text);
    return made;
  };
  const lookups = new Lookups();
  lookups.cards.add(card({}, { outcome: 'ok' }));
  const thoughts = [false, true].map((isDone) => Object.assign(new Reasoning(), { isDone }));
  for (const thought of thoughts) thought.add(text);
  return [
    new Wordmark(text),
    userMessage([{ type: 'text', text }]),
    notice('bad', text),
    shown({ kind: 'table', title: text, rows: [[text, text]] }),
    card({ command: text, time: Date.now() }),
    card({ command: text }, { outcome: 'interrupted' }),
    card({ decision: { allowed: false, reason: text } }, { outcome: 'refused' }),
    card({}, { outcome: 'ok', view: diff }),
    lookups,
    ...thoughts,
  ];
}

test('at every width from 20 columns, any text fits and brings no control character along', () => {
  fc.assert(
    fc.property(anyText, anyWidth, fc.boolean(), (text, width, isExpanded) => {
      const look = Object.assign(new Look({}, {}), { isExpanded });
      const rows = [
        ...streamed([text.replaceAll('```', '')], width),
        ...blocksOf(text).flatMap((block) => block.render(width, look)),
      ];
      expect(rows.filter((row) => visibleWidth(row) > width)).toEqual([]);
      const bare = rows.map((row) => row.replace(/\x1b\[(?!41m)[\d;]*m/g, ''));
      expect(bare.filter((row) => /[\x00-\x1f\x7f-\x9f\u202e]/.test(row))).toEqual([]);
    }),
    { numRuns: 100 },
  );
});

test('a view that cannot be drawn is reported in its place, and the rest goes on', () => {
  const page = new Scrollback();
  page.add(shown({ kind: 'table' }));
  page.add(notice('muted', 'After.'));

  expect(sanitize(page.takeFinished(80, new Look({}, {})).join('\n'))).toMatch(
    /^\n! This can't be shown: .*\n\nAfter.$/,
  );
});
