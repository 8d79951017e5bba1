import { type Context, type Hooks, type Intent, textOf } from '../../../plugin/index.ts';
import { edited, listingOf, namedIn, projectFiles, showUnseen } from './briefing.ts';

const MIN_LINES_LOST = 3;
const CALL_IN_PROSE = /"name"\s*:\s*"\w+"\s*,\s*"(?:arguments|parameters)"/;
const CLAIM = /\b(?:I've|I have|has been|have been|is now) (?:\w+ )?(?:\w+ed|set|made|written)\b/i;
const PROMISE = /```|\b(?:I'll|I will|let me|should be|(?:you|we) (?:can|should|need to))\b/i;

const LOSS = 'it would replace the whole file, and lines that it now has would be lost';
const REMINDERS = {
  prose: 'That was text, so nothing ran. Reply with the tool call alone, and wait for its result.',
  failed: 'Your last call failed, and only you can correct it. Reply with a corrected tool call.',
  idle: 'No file has been changed. If the request needs a change, only you can make it: call Edit or Write now.',
};

/** Each reminder is given once in a turn, so a model that means what it did gets its way. */
export function createCoach(context: Context): Hooks {
  const given = new Set<string>();
  /** The calls that the coach itself has refused. */
  const refusedHere = new Set<string>();
  const isNew = (reminder: string): boolean => !given.has(reminder) && Boolean(given.add(reminder));
  let turn = { isQuestion: false, isAboutFiles: false, isSettled: false, hasFailed: false };

  function reminderFor(text: string): string | undefined {
    if (CALL_IN_PROSE.test(text)) return REMINDERS.prose;
    if (turn.hasFailed) return REMINDERS.failed;
    if (turn.isSettled || context.mode === 'plan') return undefined;
    return (turn.isQuestion ? PROMISE.test(text) : turn.isAboutFiles || CLAIM.test(text)) ? REMINDERS.idle : undefined;
  }

  return {
    async beforeTurn({ prompt }) {
      given.clear();
      refusedHere.clear();
      const paths = await projectFiles(context);
      const named = namedIn(textOf(prompt), paths);
      turn = {
        isQuestion: /[?？]/.test(textOf(prompt)),
        isAboutFiles: named.length > 0,
        isSettled: false,
        hasFailed: false,
      };
      if (!context.log.pinned('files')) context.pin('files', listingOf(paths));
      for (const path of named) await showUnseen(path, context);
    },

    beforeTool(intent) {
      if (!dropsLines(intent) || !isNew(intent.summary)) return undefined;
      refusedHere.add(intent.callId);
      return { refuse: LOSS, instead: 'To change a part, call Edit with old_string and new_string.' };
    },

    async afterTool({ outcome, input, view, message, aside }) {
      if (aside) return undefined;
      const path = typeof input.file_path === 'string' ? input.file_path : undefined;
      const isChange = outcome === 'ok' && view?.kind === 'diff';
      // A command may fail because that is its answer.
      const isCommand = 'command' in input;
      Object.assign(turn, { isAboutFiles: true, hasFailed: outcome === 'failed' && !isCommand });
      // A command may have made the change, and what the gate has refused must not be urged again.
      turn.isSettled ||=
        isChange || (isCommand && outcome === 'ok') || (outcome === 'refused' && !refusedHere.has(message.callId));
      if (path && outcome === 'failed' && (await showUnseen(path, context)))
        return { append: 'It is shown below. Try again.' };
      const now = path && isChange && !('content' in input) && (await edited(path, context));
      return now ? { append: `${now}\nIf a part of the request is still undone, call Edit again.` } : undefined;
    },

    beforeStop({ message, stop }) {
      const reminder = stop === 'end' && reminderFor(textOf(message.content));
      return reminder && isNew(reminder) ? { continueWith: reminder } : undefined;
    },
  };
}

function dropsLines({ input, preview }: Intent): boolean {
  const [file] = typeof input.content === 'string' && preview?.kind === 'diff' ? preview.files : [];
  return file?.change === 'edited' && file.removed >= MIN_LINES_LOST;
}
