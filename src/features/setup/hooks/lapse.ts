// What becomes of an event whose hook can't give its answer. Breaking or editing a guard must not be a way around it.
import type { Context } from '../../../plugin/index.ts';
import { displayPath, type JsonObject } from '../../../util/index.ts';
import type { Answer } from './answer.ts';
import { isAboutOutput } from './events.ts';
import type { Hook } from './hook.ts';
import { changedScriptOf } from './scripts.ts';
import { topOf } from './sources.ts';

/** Their results hold little but what the model wrote. */
const WRITERS = ['Edit', 'Write', 'ApplyPatch', 'NotebookEdit'];

/** Why the hook may not run until it is trusted again. */
export async function lapseOf(hook: Hook, context: Context): Promise<string | undefined> {
  const { name, isLapsed, isProjects } = hook.source;
  const changed = isLapsed ? displayPath(name, context.cwd) : isProjects && (await changedScriptOf(hook, context));
  return changed ? `${changed} has changed since it was trusted` : undefined;
}

/** For a hook with `onFailure: block`. `what` completes "It has to succeed, and …". */
export const blocked = ({ event }: Hook, what: string): Answer =>
  isAboutOutput(event) ? { withholds: true } : { block: `It has to succeed, and ${what}.` };

/** For a hook that waits for trust. A person may let the event pass. */
export async function answerForLapsed(hook: Hook, why: string, fields: JsonObject, context: Context): Promise<Answer> {
  const { event, isAsync, blocksOnFailure } = hook;
  if (isAsync) return {};
  if (blocksOnFailure) return blocked(hook, `was not run: ${why}`);
  if (event === 'PreToolUse') return { permission: 'ask', permissionReason: `it was not run, as ${why}` };
  const mayGuard =
    event === 'UserPromptSubmit' || (isAboutOutput(event) && !WRITERS.includes(String(fields.tool_name)));
  if (!mayGuard || (await isWaived(hook, why, context))) return {};
  return isAboutOutput(event)
    ? { withholds: true }
    : { block: `It was not run: ${why}. Read it, then run "harness trust".` };
}

const waivers = (): Map<Hook, Promise<boolean>> => new Map();

/** A yes lasts for the session. */
async function isWaived(hook: Hook, why: string, context: Context): Promise<boolean> {
  const { ui } = context;
  const known = topOf(context).once(waivers);
  const unchecked = hook.event === 'UserPromptSubmit' ? 'your messages' : "the calls' output";
  const answer =
    known.get(hook) ??
    Promise.resolve(
      ui.interactive && ui.confirm(`A ${hook.event} hook is off, as ${why}. Send ${unchecked} without it?`),
    );
  known.set(hook, answer);
  const isYes = await answer.catch(() => false);
  if (!isYes) known.delete(hook);
  return isYes;
}
