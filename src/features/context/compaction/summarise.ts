import { type Context, type Entry, estimateTokens, type Message, ModelError } from '../../../plugin/index.ts';
import { headOf, tailOf } from '../../../util/index.ts';
import system from './summary.md';

/** Of a result or a call's input, the summariser sees this much from each end. */
const END_CHARS = 1000;
const MAX_SUMMARY_TOKENS = 8000;
const MAX_PARTS = 40;
const MIN_PART_TOKENS = 500;

/** The kinds of note that are pinned or rebuilt after a compaction, and so need no summary. */
const KEPT_APART = /^(?:instructions|ledger|tools|date|git|mode)\b/;

/** The conversation as text, a passage for each part. With `endChars`, bulky parts are cut down to their ends. */
export function passagesOf(entries: readonly Entry[], endChars = Infinity): string[] {
  const ends = (text: string): string =>
    text.length <= endChars * 2 ? text : `${headOf(text, endChars)}\n[…]\n${tailOf(text, endChars)}`;
  const passage = ({ role }: Message, part: Message['content'][number]): string | [] => {
    if (part.type === 'call') return `CALL ${part.name} ${ends(JSON.stringify(part.input))}`;
    if (part.type === 'image') return '[An image]';
    if (part.type === 'note')
      return KEPT_APART.test(part.kind)
        ? []
        : `NOTE (${part.kind}): ${part.kind === 'summary' ? part.text : ends(part.text)}`;
    if (part.type === 'reasoning') return [];
    return role === 'tool' ? `RESULT: ${ends(part.text)}` : `${role.toUpperCase()}: ${part.text}`;
  };
  return entries.flatMap(({ message }) => message.content.flatMap((part) => passage(message, part)));
}

/** Has the small model summarise `entries`, in parts if they are too long for it. Rejects when it can't. */
export async function summarise(
  entries: readonly Entry[],
  focus: string,
  window: number,
  context: Context,
): Promise<string> {
  const { smallModel, model } = context;
  const smallWindow = smallModel.id === model.id ? window : (smallModel.info?.contextWindow ?? window);
  const maxOutputTokens = Math.round(Math.min(MAX_SUMMARY_TOKENS, window * 0.15, smallWindow * 0.15));
  let rest = passagesOf(entries, END_CHARS).join('\n\n');
  let partTokens = smallWindow * 0.5;
  let summary = '';

  for (let parts = 0; rest !== ''; parts += 1) {
    if (parts === MAX_PARTS) throw new Error('it is too long to summarise');
    const part = startOf(rest, partTokens);
    const prompt = [
      summary && `Your summary of what came before, which the new one must take in:\n${summary}`,
      `<transcript>\n${part}\n</transcript>`,
      `Write the summary, in at most ${Math.round(maxOutputTokens / 4)} words.${focus && ` The user wants it to focus on: ${focus}`}`,
    ];
    try {
      summary = (
        await context.complete({ system, prompt: prompt.filter(Boolean).join('\n\n'), maxOutputTokens })
      ).trim();
    } catch (error) {
      partTokens = estimateTokens(part) / 2;
      if (error instanceof ModelError && error.kind === 'too_long' && partTokens >= MIN_PART_TOKENS) continue;
      throw error;
    }
    if (summary === '') throw new Error('the summary was empty');
    rest = rest.slice(part.length);
  }
  return summary;
}

/** As much as fits, ending between two passages where that loses little. */
function startOf(text: string, tokens: number): string {
  let part = headOf(text, Math.ceil(tokens * 4));
  while (estimateTokens(part) > tokens) part = headOf(part, Math.floor(part.length * 0.9));
  const seam = part.lastIndexOf('\n\n');
  return part.length < text.length && seam > part.length / 2 ? part.slice(0, seam) : part;
}
