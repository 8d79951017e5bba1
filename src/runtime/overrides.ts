import type { TurnOverrides } from '../core/children.ts';
import type { Model } from '../core/model.ts';
import { messageOf } from '../util/index.ts';
import type { Agent, AppliedOverrides } from './agent.ts';
import { assertPriced } from './runtime.ts';

/** Puts `overrides` in force, and gives the function that ends them. */
export async function override(agent: Agent, overrides: TurnOverrides): Promise<() => void> {
  const { signal } = agent;
  const model = await modelFor(overrides, agent);
  const takeBack = await agent.permissions.lend(overrides);
  const applied: AppliedOverrides = {
    model,
    effort: overrides.effort,
    end: () => void (agent.overrides.delete(applied) && takeBack()),
  };
  agent.overrides.add(applied);
  // The turn that they were meant for may be over by now.
  if (signal.aborted) applied.end();
  return applied.end;
}

/** One that can't be had is no reason to give up the work. */
export async function modelFor({ source, model: name }: TurnOverrides, agent: Agent): Promise<Model | undefined> {
  const { runtime, context, signal } = agent;
  if (!name) return undefined;
  try {
    const model = await runtime.lineup.open(name);
    assertPriced(runtime, model);
    await model.prepare?.(context.ui, signal);
    return model;
  } catch (error) {
    signal.throwIfAborted();
    context.ui.warn(`Going on with ${context.model.id}, though ${source} asks for ${name}. ${messageOf(error)}`);
    return undefined;
  }
}
