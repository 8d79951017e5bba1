import type { Context, Hooks } from '../../core/extension.ts';
import type { Intent } from '../../core/gate.ts';
import { textOf } from '../../core/messages.ts';
import { listingOf, namedIn, projectFiles, showUnseen } from './briefing.ts';

const MIN_LINES_LOST = 3;
const CALL_IN_PROSE = /"name"\s*:\s*"\w+"\s*,\s*"(?:arguments|parameters)"/;
/** Code that was only shown, or work that was only claimed or promised. */
const ONLY_TOLD =
  /```|\bI(?:'ve| have|'ll| will)\b|\b(?:has|have) been\b|\b(?:you|we) (?:can|should|need to)\b|\blet me\b/i;

const NOT_A_CALL = 'That was text, so nothing ran. Reply with the tool call alone, and wait for its result.';
const NOTHING_DONE =
  'No file has been changed. If the user asked for a change, make it now with a tool call. If not, give your answer again.';

/** Each reminder is given once in a turn, so a model that means what it did gets its way. */
export function createCoach(context: Context): Hooks {
  const given = new Set<string>();
  const isNew = (reminder: string): boolean => !given.has(reminder) && Boolean(given.add(reminder));
  let hasChanged = false;

  return {
    async beforeTurn({ prompt }) {
      given.clear();
      hasChanged = false;
      const paths = await projectFiles(context);
      if (!context.pinned('files')) context.pin('files', listingOf(paths));
      for (const path of namedIn(textOf(prompt), paths)) await showUnseen(path, context);
    },

    beforeTool(intent) {
      if (!dropsMostOfAFile(intent) || !isNew(intent.summary)) return undefined;
      return {
        refuse: 'it would replace the whole file, and most of its lines would be lost',
        instead: 'To change a part, call Edit with old_string and new_string.',
      };
    },

    async afterTool({ outcome, input, view, aside }) {
      hasChanged ||= outcome === 'ok' && view?.kind === 'diff';
      // Most often it tried to change a file that it had not read.
      if (
        !aside &&
        outcome === 'failed' &&
        typeof input.file_path === 'string' &&
        (await showUnseen(input.file_path, context))
      )
        return { append: 'It is shown below. Try again.' };
      return undefined;
    },

    beforeStop({ message, stop }) {
      const text = textOf(message.content);
      const isIdle = !hasChanged && context.mode !== 'plan' && ONLY_TOLD.test(text);
      const reminder = CALL_IN_PROSE.test(text) ? NOT_A_CALL : isIdle ? NOTHING_DONE : undefined;
      return stop === 'end' && reminder && isNew(reminder) ? { continueWith: reminder } : undefined;
    },
  };
}

function dropsMostOfAFile({ input, preview }: Intent): boolean {
  const [file] = typeof input.content === 'string' && preview?.kind === 'diff' ? preview.files : [];
  const kept = String(input.content).split('\n').length;
  return file?.change === 'edited' && file.removed >= MIN_LINES_LOST && file.removed >= 2 * kept;
}
