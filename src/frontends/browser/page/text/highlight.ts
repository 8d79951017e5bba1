import hljs from 'highlight.js/lib/common';

const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#x27;': "'" };

/** The library gives HTML, which is read back into text and scopes. */
export function highlight(code: string, language: string): { text: string; scope?: string }[] {
  if (!hljs.getLanguage(language)) return [{ text: code }];
  const { value } = hljs.highlight(code, { language, ignoreIllegals: true });
  const scopes: string[] = [];
  const spans = [];
  for (const [token, scope] of value.matchAll(/<span class="([^"]*)">|<\/span>|[^<]+/g)) {
    if (scope !== undefined) scopes.push(scope);
    else if (token === '</span>') scopes.pop();
    else spans.push({ text: token.replace(/&[#\w]+;/g, (name) => ENTITIES[name] ?? name), scope: scopes.at(-1) });
  }
  return spans;
}
