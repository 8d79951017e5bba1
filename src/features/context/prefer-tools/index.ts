import { defineExtension } from '../../../plugin/index.ts';
import { isObject } from '../../../util/index.ts';

/** With the setting on, sends the model from the shell to the tools that page, number and track what it reads. */
export const preferTools = defineExtension({
  name: 'prefer-tools',
  wakeOn: ['beforeTool'],
  async load({ settings }) {
    if (!isObject(settings.permissions) || settings.permissions.preferTools !== true) return undefined;
    const { betterTool } = await import('./better-tool.ts');
    return {
      beforeTool({ effects, aside }) {
        const [tool] = effects.flatMap(
          (effect) => (effect.kind === 'command' && !aside && betterTool(effect.command)) || [],
        );
        return tool ? { refuse: 'the user prefers the built-in tools for this', instead: `Use ${tool}.` } : undefined;
      },
    };
  },
});
