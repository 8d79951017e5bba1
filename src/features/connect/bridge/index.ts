import { defineExtension, withWords } from '../../../plugin/index.ts';
import { filesOf } from './files.ts';
import { badgeSlot } from './slot.ts';

/** Runs cc-connect, which relays chat apps to harness, as a service of the user's. */
export const bridge = defineExtension({
  name: 'bridge',
  commands: [
    {
      name: 'bridge',
      aliases: ['cc'],
      argumentHint: '[setup | start | stop | status]',
      description: 'Work from a chat app, through cc-connect',
      isSubcommand: true,
      // A further word may be a token, typed in the wrong place.
      shownArguments: (args) => /^(?:setup|start|stop|status)\b/.exec(args)?.[0] ?? '',
      run: withWords(async (words, context) => (await import('./command.ts')).runCommand(words, context)),
    },
  ],
  async load(context) {
    if (context.depth > 0 || !context.ui.interactive || !context.setup.readsUserFiles) return undefined;
    if (await context.local.stat(filesOf(context).record)) (await import('./badge.ts')).refreshBadge(context);
    return {
      close() {
        const slot = context.once(badgeSlot);
        clearTimeout(slot.timer);
        slot.latest = undefined;
      },
    };
  },
});
