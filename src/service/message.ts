import type { Context } from '../core/context.ts';
import type { Content } from '../core/messages.ts';
import { findCommand } from '../runtime/commands.ts';

/** What the user sent. */
export interface Message {
  text: string;
  images?: Promise<Content[]>;
  /** It is for the model, however it starts. */
  isLiteral?: boolean;
  /** Returns it to the client where it was typed, if it is never sent. Absent for the session's owner. */
  giveBack?(): void;
}

/** The place before a leading `!` or `/name`, and before any backslashes that it already has. */
const BEFORE_SIGN = /^(\s*)(?=\\*(?:!|\/[\p{L}\p{M}\p{N}_.:-]+(?:\s|$)))/u;
const ESCAPE = /^(\s*)\\(?=\\*(?:!|\/[\p{L}\p{M}\p{N}_.:-]+(?:\s|$)))/u;

/** `![alt](address)` is markdown. */
export const isShell = (text: string): boolean => /^!(?!\[\S)/.test(text);

/** Marks text as being for the model. The mark is part of the text, so it survives the history and an editor. */
export const escaped = (text: string): string => text.replace(BEFORE_SIGN, '$1\\');

export const unescaped = (text: string): string => text.replace(ESCAPE, '$1');

/** The message that a draft's text stands for. */
export function messageIn(draft: string): Message {
  const text = draft.replace(/^\s*\n/, '').trimEnd();
  return { text: unescaped(text), isLiteral: ESCAPE.test(text) };
}

/** The reverse of `messageIn`. */
export const draftOf = ({ text, isLiteral }: Message): string => (isLiteral ? escaped(text) : text);

export function kindOf({ text, isLiteral }: Message, context: Context | undefined): 'command' | 'shell' | 'turn' {
  if (isLiteral) return 'turn';
  return isShell(text) ? 'shell' : context && findCommand(text, context) ? 'command' : 'turn';
}

/** A draft's text as it may be shown and remembered: without what its command keeps secret. */
export function withoutSecrets(text: string, context: Context | undefined): string {
  const { command, args } = (context && findCommand(text, context)) ?? {};
  if (!command?.shownArguments || !args) return text;
  return (text.trimEnd().slice(0, -args.length) + command.shownArguments(args)).trimEnd();
}
