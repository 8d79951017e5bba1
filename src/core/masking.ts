// How a session's secret filter is applied to calls and their results.

import { isObject, type JsonObject } from '../util/index.ts';
import type { Effect } from './action.ts';
import type { Context } from './context.ts';
import type { Clearance, Intent } from './gate.ts';
import type { Content } from './messages.ts';
import { MASKED_OUTPUT, type SecretFilter } from './secrets.ts';

const EXPLANATION = 'secrets';

/** A copy of JSON data with each string changed. Images are left alone. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as T;
  if (!isObject(value) || (value.type === 'image' && typeof value.mediaType === 'string')) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, mapStrings(inner, change)])) as T;
}

export const mapTexts = (content: readonly Content[], change: (text: string) => string): Content[] =>
  content.map((part) => (part.type === 'text' ? { ...part, text: change(part.text) } : part));

/** Tells the model what a mask is, the first time that `text`, which it is about to read, has one. */
export function explainMasks(text: string, context: Context): void {
  if (context.log.pinned(EXPLANATION) || context.secrets.masksIn(text).length === 0) return;
  context.pin(
    EXPLANATION,
    `[secret:…] is a mask over a real secret. Files and programs have the real value. When you edit or rewrite a file, copy its masks exactly and their values are kept. A mask works nowhere else. Don't try to print a secret another way: if you must see one, ${context.secrets.revealTool} asks the user.`,
  );
}

export const commandIn = (effects: readonly Effect[]): Extract<Effect, { kind: 'command' }> | undefined =>
  effects.find((effect) => effect.kind === 'command');

/** Throws when a call would hand a mask to a program, a server or a file, which would take it for the secret. */
export function assertNoMasks(input: JsonObject, effects: readonly Effect[], secrets: SecretFilter): void {
  if (effects.every(({ kind }) => ['read', 'session', 'delegate'].includes(kind))) return;
  const text = JSON.stringify(input);
  // One that was copied wrongly is no real mask, but does the same harm in a secret file.
  const [mask = /(?<!\w)\.(?:env|[a-z]+rc)\b/.test(text) && /\[secret(?::[\da-f]+| removed)\]/.exec(text)?.[0]] =
    secrets.masksIn(text);
  if (mask)
    throw new Error(
      `Not run: ${mask} is a mask, and would be used in place of the real value. To change a file that holds the secret, use Edit or Write, which keep it. Otherwise have the command read the value from its file or variable, or ask for it with ${secrets.revealTool}.`,
    );
}

/** Throws when a command could copy the masks in a stored output into files, as `git apply` would. */
export function assertNoStoredMasks({ effects }: Intent, { writes }: Clearance): void {
  if (commandIn(effects)?.command.includes(MASKED_OUTPUT) && writes?.length !== 0)
    throw new Error(
      'Not run: that stored output has masks in place of secrets, and this command could write them to a file. Read or Grep it, or run the first command again with its output redirected.',
    );
}
