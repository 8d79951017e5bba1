/** A page's article as Markdown, or with `isWhole` all of it. The parser is large, so it is loaded on first use. */
export async function htmlToMarkdown(html: string, url: string, options?: { isWhole?: boolean }): Promise<string> {
  return (await import('./to-markdown.ts')).htmlToMarkdown(html, url, options);
}
