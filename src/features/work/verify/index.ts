import { defineExtension } from '../../../plugin/index.ts';
import { SETTINGS, settingsOf } from './settings.ts';

/** Accounts for what was changed and checked, and reminds a model that stops too soon. */
export const verify = defineExtension({
  name: 'verify',
  onlyAppends: true,
  settings: { verify: SETTINGS },
  load: async (context) =>
    settingsOf(context).enabled === false ? undefined : (await import('./hooks.ts')).verifyHooks(context),
});
