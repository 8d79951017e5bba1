import type { Scrollback } from '../transcript/scrollback.ts';

/** What is on the screen: the conversation, and below it whatever is in progress or waits for keys. */
export interface Page {
  transcript: Scrollback;
  dock: { render(width: number, height: number): string[] };
  onKey(data: string): void;
}
