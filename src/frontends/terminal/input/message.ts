import type { Content } from '../../../sdk/client.ts';

/** What the user sent. */
export interface Message {
  text: string;
  images: Promise<Content[]>;
  /** Its start was hidden in a folded paste, so it is no command, whatever that start is. */
  isLiteral?: boolean;
}

/** `![alt](address)` is markdown. */
export const isShell = (text: string): boolean => /^!(?!\[\S)/.test(text);

/** A command that sets a secret, without the secret: as it may be shown and remembered. */
export const withoutSecret = (text: string): string =>
  text.replace(/^(\s*\/config\s+\S*?(?:(?:key|token|secret|password)\b|\b(?:env|headers)\.\S+)).+/is, '$1');
