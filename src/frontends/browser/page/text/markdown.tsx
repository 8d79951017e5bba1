// Markdown becomes elements by way of its tokens, and never by way of HTML.
import { Lexer, Marked, type MarkedToken, type Token, type Tokens } from 'marked';
import cjkFriendly from 'marked-cjk-friendly';
import type { ComponentChildren } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { CodeBlock } from './code.tsx';
import { Scroller } from './scroller.tsx';

const OPTIONS = new Marked(cjkFriendly()).defaults;
/** The last blocks can still change as text is added: a list may go on after a blank line. */
const UNSETTLED_TOKENS = 3;
const FOLLOWABLE = /^(?:https?:\/\/|mailto:)/i;

export function Markdown({ text }: { text: string }) {
  const settled = useRef({ source: '', drawn: [] as ComponentChildren[] });
  const drawn = useMemo(() => {
    const whole = text.replace(/\r\n?/g, '\n');
    if (!whole.startsWith(settled.current.source)) settled.current = { source: '', drawn: [] };
    const { source, drawn } = settled.current;
    try {
      const tokens = new Lexer(OPTIONS).lex(whole.slice(source.length));
      const fresh = tokens.map(element);
      const count = Math.max(0, tokens.length - UNSETTLED_TOKENS);
      settled.current = {
        source: tokens.slice(0, count).reduce((all, { raw }) => all + raw, source),
        drawn: [...drawn, ...fresh.slice(0, count)],
      };
      return [...drawn, ...fresh];
    } catch {
      // It is nested deeper than the stack.
      return <p>{text}</p>;
    }
  }, [text]);
  return <div class="prose">{drawn}</div>;
}

/** The words without their marks, to be read aloud. */
export function plainText(markdown: string): string {
  try {
    return wordsIn(new Lexer(OPTIONS).lex(markdown)).trim();
  } catch {
    // It is nested deeper than the stack.
    return markdown;
  }
}

const wordsIn = (tokens: Token[]): string => tokens.map(wordsOf).join('');

function wordsOf(given: Token): string {
  const token = given as MarkedToken;
  if (token.type === 'list' || token.type === 'table') {
    const parts = token.type === 'list' ? token.items : [token.header, ...token.rows].flat();
    return parts.map(({ tokens }) => `\n${wordsIn(tokens)}\n`).join('');
  }
  const words = 'tokens' in token && token.tokens ? wordsIn(token.tokens) : 'text' in token ? token.text : '\n';
  return ['paragraph', 'heading', 'code'].includes(token.type) ? `${words}\n` : words;
}

const elements = (tokens: Token[]): ComponentChildren =>
  tokens.map((token, at) => (isName(token, tokens[at - 1]) ? token.raw : element(token)));

/** Markdown takes `__init__.py`, and the stars of two globs, for emphasis. Drawn so, they would name other files. */
function isName(token: Token, before: Token | undefined): boolean {
  if (token.type !== 'strong' && token.type !== 'em') return false;
  return /^__\w+__$/.test(token.raw) || (before?.raw.endsWith('/') === true && /\/\*+$/.test(token.raw));
}

function element(given: Token): ComponentChildren {
  const token = given as MarkedToken;
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'paragraph':
      return <p>{elements(token.tokens)}</p>;
    case 'heading':
      return token.depth < 3 ? <h2>{elements(token.tokens)}</h2> : <h2 class="minor">{elements(token.tokens)}</h2>;
    case 'code':
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0] ?? ''} />;
    case 'blockquote':
      return <blockquote>{elements(token.tokens)}</blockquote>;
    case 'list': {
      const items = token.items.map((item) => <li class={item.task ? 'task' : undefined}>{elements(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return table(token);
    case 'hr':
      return <hr />;
    case 'br':
      return <br />;
    case 'strong':
      return <strong>{elements(token.tokens)}</strong>;
    case 'em':
      return <em>{elements(token.tokens)}</em>;
    case 'del':
      // One tilde is far more often "about" or a home folder.
      return token.raw.startsWith('~~') ? <del>{elements(token.tokens)}</del> : token.raw;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'link':
      // A path can't be followed, and a touch screen would never show its title.
      if (!FOLLOWABLE.test(token.href) && token.text !== token.href)
        return [elements(token.tokens), <span class="muted"> ({token.href})</span>];
      return <Link href={token.href}>{elements(token.tokens)}</Link>;
    case 'image':
      // To load it would tell its server whatever the model put in the address.
      return <Link href={token.href}>[image: {token.text || token.href}]</Link>;
    case 'escape':
      return token.text;
    case 'text':
      return token.tokens ? elements(token.tokens) : token.raw;
    default:
      return 'block' in token && token.block ? <p>{token.raw.trimEnd()}</p> : token.raw;
  }
}

export function Link({ href, children }: { href: string; children: ComponentChildren }) {
  if (!FOLLOWABLE.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const table = ({ header, rows }: Tokens.Table) => (
  <Scroller label="Table">
    <table>
      <thead>
        <tr>
          {header.map(({ tokens, align }) => (
            <th class={align ?? ''}>{elements(tokens)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map(({ tokens, align }) => (
              <td class={align ?? ''}>{elements(tokens)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </Scroller>
);
