// The limits on a command, and the variables by which Claude Code's users change them.
import type { Context } from '../../core/context.ts';
import { isObject, own } from '../../util/index.ts';

export const DEFAULT_TIMEOUT_MS = 120_000;
export const MAX_TIMEOUT_MS = 600_000;
/** How long a call waits for a terminal that does not fall quiet. */
export const SCREEN_WAIT_MS = 10_000;
/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The settings' `env` ranks above the environment. What is no whole number above 0 is ignored. */
function numberIn(name: string, { settings, setup, ui }: Context): number | undefined {
  const text = String((isObject(settings.env) ? own(settings.env, name) : undefined) ?? setup.env[name] ?? '').trim();
  if (/^0*[1-9]\d*$/.test(text)) return Math.min(Number(text), LONGEST_TIMER_MS);
  if (text) ui.warnOnce(`${name} is ignored: it must be a whole number above 0.`);
  return undefined;
}

/** How long a call waits for its command, when the model has asked for `wanted`. */
export function timeoutFor(wanted: number | undefined, context: Context): number {
  const [usual, most] = [numberIn('BASH_DEFAULT_TIMEOUT_MS', context), numberIn('BASH_MAX_TIMEOUT_MS', context)];
  const limit = Math.max(most ?? MAX_TIMEOUT_MS, usual ?? 0);
  return Math.min(wanted && wanted > 0 ? wanted : (usual ?? DEFAULT_TIMEOUT_MS), limit);
}

export const maxOutputBytes = (context: Context): number | undefined => numberIn('BASH_MAX_OUTPUT_LENGTH', context);
