import { callsOf, defineExtension, type ReplyRecord, textOf } from '../../../plugin/index.ts';
import { OutputLimit } from './output-limit.ts';

const MAX_CONTINUATIONS = 3;

const AFTER_CUT = 'Your reply was cut off by the output limit. Go on from exactly where it stopped; repeat nothing.';
const AFTER_PAUSE = 'Go on.';
const AFTER_SILENCE = 'Your reply was empty. Go on with the work, or say where it stands.';

const isEmpty = ({ message }: ReplyRecord): boolean => callsOf(message).length === 0 && textOf(message.content) === '';

/** Sees to it that a turn does not end on half an answer. */
export const continuation = defineExtension({
  name: 'continuation',
  load(context) {
    const limit = new OutputLimit(context);
    let cutsInARow = 0;
    let silencesInARow = 0;

    return {
      beforeTurn() {
        cutsInARow = 0;
        silencesInARow = 0;
      },

      beforeRequest() {
        const maxOutputTokens = limit.current;
        return maxOutputTokens ? { maxOutputTokens } : undefined;
      },

      requestFailed: (error) => (limit.lowerAfter(error) ? 'retry' : undefined),

      afterReply(reply) {
        silencesInARow = isEmpty(reply) && reply.stop === 'end' ? silencesInARow + 1 : 0;
        cutsInARow = reply.stop === 'length' ? cutsInARow + 1 : 0;
        if (cutsInARow > 0) limit.raise();
        if (cutsInARow > MAX_CONTINUATIONS) {
          const error = `The reply was cut off by the output limit ${cutsInARow} times. Ask for less at once, or raise maxOutputTokens.`;
          context.endTurn({ reason: 'max_tokens', error });
        } else if (silencesInARow > 1) {
          context.endTurn({
            reason: 'error',
            error: 'The model sent two empty replies. Try again, or use another model.',
          });
        }
      },

      beforeStop({ stop }) {
        if (cutsInARow > MAX_CONTINUATIONS || silencesInARow > 1) return undefined;
        if (stop === 'length') return { continueWith: AFTER_CUT };
        if (stop === 'pause') return { continueWith: AFTER_PAUSE };
        return silencesInARow > 0 ? { continueWith: AFTER_SILENCE } : undefined;
      },
    };
  },
});
