import { type Context, callsOf, isContent, textOf } from '../../../plugin/index.ts';
import { headOf, oneLine } from '../../../util/index.ts';

const MAX_MESSAGE_CHARS = 3000;
const MAX_CALL_CHARS = 200;
/** A secret that is cut in two can't be recognised, so this much more is looked at than is kept. */
const MARGIN_CHARS = 2000;

/** What people and the model said, and which calls failed. What tools returned is left out: anyone may have written it. */
export function digestSince(position: number, context: Context): string {
  const gist = (text: string, length: number): string =>
    oneLine(context.secrets.scrub(headOf(text, length + MARGIN_CHARS)), length);
  const lines = context.history().flatMap(({ seq, message }) => {
    if (seq <= position) return [];
    if (message.role === 'tool') return message.isError ? '(It failed.)' : [];
    const own =
      message.role === 'user'
        ? message.content.filter((part) => isContent(part) && !('isPiped' in part && part.isPiped))
        : message.content;
    const said = gist(textOf(own), MAX_MESSAGE_CHARS);
    const calls =
      message.role === 'assistant'
        ? callsOf(message).map(({ name, input }) => `(${name} ${gist(JSON.stringify(input), MAX_CALL_CHARS)})`)
        : [];
    return [...(said ? [`${message.role}: ${said}`] : []), ...calls];
  });
  return lines.join('\n');
}
