import type { Budget } from './budget.ts';
import type { Ending, ReplyRecord } from './events.ts';
import type { HookRunner } from './hooks.ts';
import type { Inbox } from './inbox.ts';
import { type CallPart, callsOf } from './messages.ts';
import { ModelError, type ModelRequest } from './model.ts';

/** How often in a row hooks may repair a request that the server turned down. */
const MAX_REPAIRS = 4;
/** How often in a row hooks may keep a model going that wants to stop. */
const MAX_OBJECTIONS = 8;

/** All that the loop needs of a session. */
export interface Turn {
  readonly signal: AbortSignal;
  readonly hooks: HookRunner;
  readonly inbox: Inbox;
  readonly budget: Budget;
  /** The ending that an extension has asked for. */
  requestedEnding(): Ending | undefined;
  /** Lets waiting input join the history, mends it, and gives the request that the log now stands for. */
  project(): ModelRequest;
  /** Streams a reply into the log. An interrupt keeps the text so far. */
  stream(request: ModelRequest): Promise<ReplyRecord>;
  /** Gives every call a result in the log, whatever happens. */
  runCalls(calls: CallPart[]): Promise<void>;
}

/** Asks the model, runs its calls, and repeats until it has nothing more to do. Rejects on an interrupt or a failure. */
export async function runLoop(turn: Turn): Promise<Ending> {
  const { signal, hooks, inbox, budget } = turn;
  let objected = 0;

  for (;;) {
    signal.throwIfAborted();
    const ending = turn.requestedEnding() ?? budget.exceeded();
    if (ending) return ending;

    budget.countRequest();
    const reply = await ask(turn);
    const calls = callsOf(reply.message);
    await hooks.run('afterReply', reply);

    if (calls.length > 0) {
      objected = 0;
      await turn.runCalls(calls);
    } else if (reply.stop === 'refusal') {
      return { reason: 'refusal', error: 'The model or its provider declined to answer. Try rewording the request.' };
    } else if (!(await inbox.screenSteering())) {
      const objections = await hooks.run('beforeStop', reply);
      if (objections.length === 0 && !(await inbox.screenSteering()))
        return turn.requestedEnding() ?? { reason: 'done' };
      if (++objected > MAX_OBJECTIONS) {
        return {
          reason: 'stuck',
          error: `Stopped: the model was sent back ${MAX_OBJECTIONS} times and did no more work.`,
        };
      }
      for (const { continueWith } of objections) inbox.note('continue', continueWith);
    }
  }
}

async function ask(turn: Turn): Promise<ReplyRecord> {
  for (let repairs = 0; ; repairs += 1) {
    // Steering joins first, so that hooks count it, and it can't be taken back from a request that it called for.
    if (await turn.inbox.screenSteering()) turn.inbox.deliver([]);
    const overrides = await turn.hooks.run('beforeRequest', undefined);
    await turn.inbox.screenSteering();
    try {
      return await turn.stream(Object.assign(turn.project(), ...overrides));
    } catch (error) {
      if (!(error instanceof ModelError) || repairs === MAX_REPAIRS) throw error;
      if ((await turn.hooks.run('requestFailed', error)).length === 0) throw error;
    }
  }
}
