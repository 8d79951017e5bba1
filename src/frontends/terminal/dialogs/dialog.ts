import type { Look } from '../look/look.ts';

export interface Room {
  width: number;
  height: number;
  isFocused: boolean;
}

/** Something that waits for a person's answer. */
export interface Dialog {
  /** Letters that answer it by themselves. */
  readonly shortcuts?: string;
  /** The one of those that can do no harm, and so need not wait to see whether it starts a word. */
  readonly refusal?: string;
  /** The user has typed past it, so their next Enter may not be meant for it: nothing stays selected. */
  deselect?(): void;
  /** Says whether the key was for it. */
  handleInput(data: string): boolean;
  render(room: Room, look: Look): string[];
}

/** Ends a dialog. `undefined` dismisses it. */
export type Answer<T> = (value: T | undefined) => void;
