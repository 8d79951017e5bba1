import hljs from 'highlight.js/lib/common';
import type { ComponentChildren } from 'preact';

const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#x27;': "'" };

/** The library gives HTML, which is read back into text and scopes. */
export function highlight(code: string, language: string): ComponentChildren {
  if (!hljs.getLanguage(language)) return code;
  const { value } = hljs.highlight(code, { language, ignoreIllegals: true });
  const scopes: string[] = [];
  const spans: ComponentChildren[] = [];
  for (const [token, scope] of value.matchAll(/<span class="([^"]*)">|<\/span>|[^<]+/g)) {
    if (scope !== undefined) scopes.push(scope);
    else if (token === '</span>') scopes.pop();
    else spans.push(<span class={scopes.at(-1)}>{token.replace(/&[#\w]+;/g, (name) => ENTITIES[name] ?? name)}</span>);
  }
  return spans;
}
