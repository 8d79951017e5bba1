import { Lexer, Marked, type MarkedToken, type Token } from 'marked';
import cjkFriendly from 'marked-cjk-friendly';
import type { Theme } from '../look/theme.ts';

const OPTIONS = new Marked(cjkFriendly()).defaults;

/** Emphasis, code and links in one sanitised line. HTML and entities stay as they were written. */
export function paintMarkup(text: string, theme: Theme): string {
  return painted(Lexer.lexInline(text, OPTIONS), theme);
}

function painted(tokens: readonly Token[], theme: Theme): string {
  return tokens
    .map((token, at) => (isName(token, tokens[at - 1]) ? token.raw : paintedToken(token as MarkedToken, theme)))
    .join('');
}

/** Markdown takes `__init__.py`, and the stars of two globs, for emphasis. Drawn so, they would name other files. */
function isName(token: Token, before: Token | undefined): boolean {
  if (token.type !== 'strong' && token.type !== 'em') return false;
  return /^__\w+__$/.test(token.raw) || (before?.raw.endsWith('/') === true && /\/\*+$/.test(token.raw));
}

function paintedToken(token: MarkedToken, theme: Theme): string {
  switch (token.type) {
    case 'strong':
      return theme.bold(painted(token.tokens, theme));
    case 'em':
      return theme.italic(painted(token.tokens, theme));
    case 'del':
      // One tilde is far more often "about" or a home folder.
      return token.raw.startsWith('~~') ? theme.strike(painted(token.tokens, theme)) : token.raw;
    case 'codespan':
      // With no colour, the backticks are all that sets it off.
      return theme.code(token.text) === token.text ? token.raw : theme.code(token.text);
    case 'escape':
      return token.text;
    case 'link':
    case 'image': {
      // The address is always in sight, so a label can't disguise it.
      const label = theme.underline(painted(token.tokens, theme));
      return token.raw.endsWith(')') && token.text !== token.href
        ? `${label} ${theme.muted(`(${token.href})`)}`
        : label;
    }
    default:
      return token.raw;
  }
}
