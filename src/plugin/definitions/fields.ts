// The fields with which a skill or an agent chooses its model.
import type { Context } from '../../core/context.ts';
import { EFFORTS, type Effort } from '../../core/model.ts';
import { type JsonObject, textIn } from '../../util/index.ts';
import type { Place } from './places.ts';

export function effortIn(fields: JsonObject, flaws: string[]): Effort | undefined {
  const effort = EFFORTS.find((level) => level === textIn(fields.effort)?.toLowerCase());
  if (fields.effort && !effort) flaws.push(`effort must be one of ${EFFORTS.join(', ')}`);
  return effort;
}

/** Only Claude's providers know its ids, and a project must not make this machine download a model. */
export function modelInReach(
  name: string | undefined,
  place: Place | undefined,
  { model }: Context,
): string | undefined {
  const isOutOfReach =
    (name?.startsWith('claude-') && model.provider !== 'anthropic' && !model.id.startsWith('claude-')) ||
    (model.provider === 'local' && place?.scope === 'project');
  return isOutOfReach ? undefined : name;
}
