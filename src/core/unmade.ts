// A model writes a reply's calls as if each had worked. These are the ones that make no sense once an edit has not.
import type { JsonObject, MaybePromise } from '../util/index.ts';
import type { Effect, ToolOutput } from './action.ts';
import type { Tool } from './context.ts';

/** What an edit is meant to do, as far as its input tells. */
export interface EditPlan {
  paths: string[];
  /** It replaces one piece of text, and leaves the rest of the file alone. */
  replaces?: { text: string; by: string };
}

/** A call that can't be prepared declares no effects, so a tool that edits also tells its plan from unchecked input. */
export interface EditingTool extends Tool {
  planOf(input: JsonObject): MaybePromise<EditPlan>;
}

export const editing = (tool: Tool, planOf: EditingTool['planOf']): EditingTool => ({ ...tool, planOf });

export const isEditing = (tool: Tool | undefined): tool is EditingTool => tool !== undefined && 'planOf' in tool;

export const pathsIn = (field: unknown): string[] => (typeof field === 'string' ? [field] : []);

/** A failed edit is taken to have written nothing, so one that has left conflicts succeeds, and says so. */
export interface EditOutput extends ToolOutput {
  hasConflicts?: boolean;
}

/** An edit that did not come out as it was meant to. Its paths are real ones. */
export interface Unmade extends EditPlan {
  cause: 'failed' | 'refused' | 'conflicts';
}

/** Whether a later call of the same reply, with those effects and that plan, counts on the edit. */
export function dependsOn(unmade: Unmade, effects: readonly Effect[], plan: EditPlan | undefined): boolean {
  if (!plan) return effects.some(mayUseFiles);
  if (!plan.paths.some((path) => unmade.paths.includes(path))) return false;
  if (unmade.cause === 'refused' || !unmade.replaces) return true;
  // The text that it is after is not there, so it could only hit something else.
  return plan.replaces !== undefined && unmade.replaces.by.includes(plan.replaces.text);
}

const mayUseFiles = (effect: Effect): boolean =>
  ['command', 'input', 'delegate'].includes(effect.kind) || (effect.kind === 'unknown' && !effect.claimsReadOnly);
