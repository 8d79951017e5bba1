import type { ClientSession, SessionEvent, TurnResult } from '../../service/client.ts';

/** What goes to standard output. */
export interface Output {
  start(session: ClientSession): void;
  onEvent(event: SessionEvent): void;
  /** Of the subagent that the call with that id started. */
  onChildEvent?(event: SessionEvent, callId: string): void;
  /** Called once, even when no session could be opened. */
  finish(result: TurnResult): void;
}

export interface PrintOptions {
  output: Output;
  /** Whether the steps are told on standard error, and whether commands' output is too. Warnings and refusals always are. */
  progress: 'none' | 'steps' | 'all';
}
