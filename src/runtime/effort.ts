import type { Settings } from '../config/schema.ts';
import { EFFORTS, type Effort } from '../core/model.ts';
import { isObject } from '../util/index.ts';

export const effortNamed = (name: unknown): Effort | undefined => EFFORTS.find((level) => level === name);

/** Our own key outranks Claude Code's, of which the one for this model comes first. */
export function effortInSettings(
  { effort, modelSettings, effortLevel }: Settings,
  modelId: string,
): Effort | undefined {
  const ofModel = isObject(modelSettings) ? modelSettings[modelId] : undefined;
  return effort ?? effortNamed(isObject(ofModel) && ofModel.effortLevel) ?? effortNamed(effortLevel);
}
