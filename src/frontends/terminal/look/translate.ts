export type Translate = (english: string) => string;

const MAX_PHRASE_CHARS = 600;

/**
 * A catalogue is keyed by the English text, with `{}` for each part that varies. So features speak plain English
 * through the neutral calls, and text that the catalogue lacks is shown as it is.
 */
export async function loadTranslator(language: 'en' | 'zh'): Promise<Translate> {
  if (language === 'en') return (text) => text;
  const entries = Object.entries((await import('./zh.ts')).CHINESE);
  const exact = new Map(entries);
  const patterns = entries
    .filter(([english]) => english.includes('{}'))
    .sort(([a], [b]) => b.length - a.length)
    .map(([english, translated]) => {
      const literals = english.split('{}').map((part) => part.replace(/[\\^$.*+?()[\]|]/g, '\\$&'));
      return { pattern: new RegExp(`^${literals.join('(.+?)')}$`), translated };
    });

  return (text) => {
    if (exact.has(text) || text.length > MAX_PHRASE_CHARS) return exact.get(text) ?? text;
    const match = patterns.find(({ pattern }) => pattern.test(text));
    return match ? text.replace(match.pattern, match.translated) : text;
  };
}
