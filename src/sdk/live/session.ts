import type { LiveConversation } from './conversation.ts';
import type { Listeners } from './listeners.ts';
import type { Message } from './message.ts';
import type { Outbox } from './outbox.ts';
import type { QuestionBoard } from './questions.ts';

/** A session that several clients look at and drive together. It lasts through commands that switch sessions. */
export interface LiveSession {
  /** Changes with a switch, so it must be read again after every wait. */
  readonly conversation: LiveConversation | undefined;
  readonly outbox: Outbox;
  readonly questions: QuestionBoard;
  /** Is told whenever any of those may have changed. */
  readonly changes: Listeners;
  /** For a message that was typed in another client than the session's owner. */
  submit(message: Message, how: { waits: boolean }): void;
  /** Has every client look again. */
  refresh(): void;
}
