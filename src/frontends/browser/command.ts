import type { ClientOptions, Command } from '../../service/client.ts';
import type { Guest, LiveSession } from '../../service/session.ts';
import type { Attachment } from './attach.ts';

/** `/web`, which serves a session that another front end owns. */
export function webGuest(live: LiveSession, options: ClientOptions): Guest {
  let attachment: Promise<Attachment> | undefined;
  const web: Command = {
    name: 'web',
    argumentHint: '[flags|off]',
    description: 'Open this session in a browser',
    isImmediate: true,
    async run(args, { ui }) {
      attachment ??= import('./attach.ts').then(({ Attachment }) => new Attachment(live, options));
      await (await attachment).run(args, ui);
    },
  };
  return {
    extension: { name: 'browser', commands: [web] },
    handOver: async (wanted, take) => (attachment ? (await attachment).handOver(wanted, take) : take()),
    close: async () => (await attachment)?.stop(),
  };
}
