import { defineExtension, type Hooks, isLean } from '../../../plugin/index.ts';

/** Makes up for the usual slips of small models. It does nothing for the others. */
export const coach = defineExtension({
  name: 'coach',
  onlyAppends: true,
  load(context) {
    const ready = async (): Promise<Hooks | undefined> =>
      isLean(context.model) ? context.once((await import('./coach.ts')).createCoach) : undefined;
    return {
      beforeTurn: async (event) => (await ready())?.beforeTurn?.(event),
      beforeTool: async (event) => (await ready())?.beforeTool?.(event),
      afterTool: async (event) => (await ready())?.afterTool?.(event),
      beforeStop: async (event) => (await ready())?.beforeStop?.(event),
    };
  },
});
