import type { LanguageFn } from 'highlight.js';
import core from 'highlight.js/lib/core';
import type { Colour } from '../look/theme.ts';

const SCOPES: [RegExp, Colour][] = [
  [/comment|meta|quote/, 'muted'],
  [/string|regexp|addition/, 'good'],
  [/deletion/, 'bad'],
  [/keyword|selector|name|section/, 'keyword'],
  [/number|literal|symbol|bullet/, 'literal'],
  [/title|built_in|type|attr/, 'accent'],
];
const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#x27;': "'" };

/** The bundle loads these ES modules with `require`, which puts each default export inside another. */
const unwrapped = <T extends object>(exported: T): T => (exported as { default?: T }).default ?? exported;

export function createHighlighter(language: string, grammar: LanguageFn): Highlighter {
  const hljs = unwrapped(core);
  hljs.registerLanguage(language, unwrapped(grammar));
  return (lines) => lastLine(hljs.highlight(`${lines.join('\n')}\n`, { language, ignoreIllegals: true }).value);
}

function lastLine(html: string): Highlighted {
  const open: (Colour | undefined)[] = [];
  let spans: Highlighted['spans'] = [];
  let last: Highlighted = { spans, isOpen: false };
  for (const [token, scope] of html.matchAll(/<span class="([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    if (scope !== undefined) open.push(SCOPES.find(([pattern]) => pattern.test(scope))?.[1]);
    else if (token === '</span>') open.pop();
    else if (token === '\n') [last, spans] = [{ spans, isOpen: open.length > 0 }, []];
    else spans.push({ text: token.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity), colour: open.at(-1) });
  }
  return last;
}

export interface Highlighted {
  spans: { text: string; colour?: Colour }[];
  /** The line ends inside a comment or a string. */
  isOpen: boolean;
}

/** Colours the last of `lines`. */
export type Highlighter = (lines: readonly string[]) => Highlighted;
