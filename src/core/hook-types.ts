import type { JsonObject, MaybePromise } from '../util/index.ts';
import type { ToolOutput } from './action.ts';
import type { Outcome, ReplyRecord, ResultRecord, TurnResult } from './events.ts';
import type { Advice, Clearance, Concern, Intent, Ruling } from './gate.ts';
import type { Content, SeenFile } from './messages.ts';
import type { ModelError } from './model.ts';

export type StartSource = 'startup' | 'resume' | 'clear' | 'fork';

/** `clear` and `resume` leave it for another session, and with `quit` the user leaves the terminal. */
export type CloseReason = 'clear' | 'resume' | 'quit' | 'other';

/** What each hook is given and may answer. */
export interface HookTypes {
  /** Before each prompt and all its hooks: the time to finish loading what an interrupt cut short. */
  catchUp: [event: undefined, answer: never];
  /** Before the first turn, and again only if interrupted; in the terminal, as it opens. Commands alone set off none. */
  sessionStart: [event: { source: StartSource }, answer: never];
  /** The user has sent a prompt, steering, or a command that starts a turn. What is refused is dropped. */
  beforePrompt: [event: { prompt: readonly Content[] }, answer: { refuse: string }];
  beforeTurn: [event: { prompt: readonly Content[] }, answer: never];
  beforeRequest: [event: undefined, answer: { maxOutputTokens: number }];
  /** Retries are used up or would not help. Answer after changing what the server objected to. */
  requestFailed: [event: ModelError, answer: 'retry'];
  afterReply: [event: ReplyRecord, answer: never];
  beforeTool: [event: Intent, answer: { refuse: string; instead?: string } | { input?: JsonObject; advice?: Advice }];
  /** The call needs approval. An answer takes the person's place, within the limits of `Advice`. */
  beforeApproval: [event: Intent & Concern, answer: Ruling];
  /** A person is being asked to approve the call. Nothing waits for this hook. */
  approvalAsked: [event: Intent, answer: never];
  /** The call has been let through, and waits for this. `after` follows its `afterTool`, even on an interrupt. */
  beforeRun: [
    event: Intent & Omit<Clearance, 'allowed' | 'confined' | 'restrictions' | 'rewritten' | 'isByPerson'>,
    answer: {
      after(): Promise<void>;
      /** The call's output, in place of running it. */
      instead?: ToolOutput;
      /** Is told how the call came out, before any `afterTool`. */
      onSettled?(settlement: ToolOutput & { outcome: Outcome }): void;
    },
  ];
  /** Runs for every result but a skipped call's, refused and malformed ones included. Only those that ran have an `intent`. */
  afterTool: [
    event: ResultRecord & { input: JsonObject; intent?: Intent },
    answer: {
      append?: string;
      replace?: string | Content[];
      /** A guard has not seen the output, so nothing of it is kept. */
      withhold?: true;
      /** In place of the result's, once the model is told how those files have changed. */
      seen?: SeenFile[];
    },
  ];
  /** The model has answered with no calls. An answer goes to it as a note, and the turn goes on. */
  beforeStop: [event: ReplyRecord, answer: { continueWith: string }];
  afterTurn: [event: TurnResult, answer: never];
  /** The conversation is about to be summarised. */
  beforeCompact: [event: { trigger: 'manual' | 'auto'; focus: string }, answer: { refuse: string }];
  afterCompact: [event: { trigger: 'manual' | 'auto'; summary: string }, answer: never];
  /** Before `close`, in a session that has had its `sessionStart` and is no child. */
  sessionEnd: [event: { reason: CloseReason }, answer: never];
  /** The user's set-up may have changed on disk. */
  reload: [event: undefined, answer: never];
  close: [event: undefined, answer: never];
}

export type HookName = keyof HookTypes;

/** Hooks run in the order of their extensions. One that throws is reported, and in `beforeTool` refuses the call. */
export type Hooks = {
  // biome-ignore lint/suspicious/noConfusingVoidType: a hook with nothing to say need not return
  [Name in HookName]?: (event: HookTypes[Name][0]) => MaybePromise<HookTypes[Name][1] | undefined | void>;
};
