import type { LanguageFn } from 'highlight.js';
import type { Highlighter } from './highlight.ts';

const GRAMMARS: Record<string, () => Promise<{ default: LanguageFn }>> = {
  bash: () => import('highlight.js/lib/languages/bash'),
  c: () => import('highlight.js/lib/languages/c'),
  cpp: () => import('highlight.js/lib/languages/cpp'),
  csharp: () => import('highlight.js/lib/languages/csharp'),
  css: () => import('highlight.js/lib/languages/css'),
  diff: () => import('highlight.js/lib/languages/diff'),
  dockerfile: () => import('highlight.js/lib/languages/dockerfile'),
  go: () => import('highlight.js/lib/languages/go'),
  ini: () => import('highlight.js/lib/languages/ini'),
  java: () => import('highlight.js/lib/languages/java'),
  javascript: () => import('highlight.js/lib/languages/javascript'),
  json: () => import('highlight.js/lib/languages/json'),
  kotlin: () => import('highlight.js/lib/languages/kotlin'),
  lua: () => import('highlight.js/lib/languages/lua'),
  makefile: () => import('highlight.js/lib/languages/makefile'),
  php: () => import('highlight.js/lib/languages/php'),
  python: () => import('highlight.js/lib/languages/python'),
  ruby: () => import('highlight.js/lib/languages/ruby'),
  rust: () => import('highlight.js/lib/languages/rust'),
  sql: () => import('highlight.js/lib/languages/sql'),
  swift: () => import('highlight.js/lib/languages/swift'),
  typescript: () => import('highlight.js/lib/languages/typescript'),
  xml: () => import('highlight.js/lib/languages/xml'),
  yaml: () => import('highlight.js/lib/languages/yaml'),
};

const ALIASES: Record<string, string> = {
  bash: 'sh shell zsh console',
  c: 'h',
  cpp: 'c++ cc hpp',
  csharp: 'cs c#',
  diff: 'patch',
  dockerfile: 'docker',
  go: 'golang',
  ini: 'toml',
  javascript: 'js jsx mjs cjs',
  json: 'jsonc jsonl',
  kotlin: 'kt',
  makefile: 'make',
  python: 'py',
  ruby: 'rb',
  rust: 'rs',
  typescript: 'ts tsx mts',
  xml: 'html svg vue',
  yaml: 'yml',
};

const NAMES = new Map(
  Object.keys(GRAMMARS).flatMap((name) => [name, ...(ALIASES[name]?.split(' ') ?? [])].map((alias) => [alias, name])),
);

/** Loaded code, which like any module is the same for every session. */
const loaded = new Map<string, Highlighter | 'loading' | undefined>();

/** The first call for a language starts to load it. `undefined` means that its code stays plain. */
export function highlighterFor(label: string): Highlighter | 'loading' | undefined {
  const name = NAMES.get(label.toLowerCase());
  if (name && !loaded.has(name)) {
    loaded.set(name, 'loading');
    Promise.all([import('./highlight.ts'), GRAMMARS[name]?.()])
      .then(([{ createHighlighter }, grammar]) => grammar && createHighlighter(name, grammar.default))
      .catch(() => undefined)
      .then((highlighter) => loaded.set(name, highlighter));
  }
  return name === undefined ? undefined : loaded.get(name);
}
