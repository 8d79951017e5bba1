import type { Context } from '../../../plugin/index.ts';
import { isObject } from '../../../util/index.ts';
import type { Mode } from './services.ts';
import { pythonTool } from './tool.ts';

const RECORD = 'kernel.mode';
const VERSION = 1;
/** Child sessions go no deeper. */
export const MAX_DEPTH = 3;

/** What the user has chosen in the session goes before the settings. */
export function modeOf(context: Context): Mode {
  const choices = context.records(RECORD).filter((data) => isObject(data) && data.version === VERSION);
  return Object.assign({ enabled: false, maxDepth: 1 }, context.settings.rlm, ...choices);
}

export function choose(choice: Partial<Mode>, context: Context): void {
  context.record(RECORD, { version: VERSION, ...choice });
  applyMode(context);
}

export function applyMode(context: Context): void {
  const { enabled } = modeOf(context);
  context.catalogue.offer('kernel', enabled ? { tools: [pythonTool] } : undefined);
  context.ui.badge('kernel', enabled ? 'rlm' : undefined);
}
