const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', nbsp: ' ', apos: "'" };

/** Strips the markup, with no parser. It takes linear time, whatever it is given. */
export function htmlToText(html: string): string {
  return html
    .replace(/<(script|style)\b[\s\S]*?(?:<\/\1>|$)|<!--[\s\S]*?(?:-->|$)/gi, '')
    .replace(/<\/?([a-z!][^<>]*)>/gi, (_tag, inside: string) =>
      /^(?:p|div|br|li|tr|td|h\d|pre)\b/i.test(inside) ? '\n' : '',
    )
    .replace(/&(?:#(x[\da-f]{1,5}|\d{1,6})|(lt|gt|amp|quot|nbsp|apos));/g, (entity, code?: string, name = '') =>
      code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name] ?? entity),
    )
    .replace(/\n\s*\n/g, '\n\n')
    .trim();
}
