import { messageOf } from '../../core/errors.ts';
import type { Context } from '../../core/extension.ts';
import type { Content } from '../../core/messages.ts';
import { fitOutput } from '../../tools/fit-output.ts';
import { saveBinary } from './content.ts';
import type { Hub } from './hub.ts';
import { resourceToolName } from './offer.ts';
import { readResource } from './requests.ts';
import type { Server } from './server.ts';

const MENTION = /(?<![\w./@-])@(?:"([^"\n]+)"|(\S+))/g;
const MAX_MENTIONS = 20;

/** Tells the model the resources that the user names as `@server:uri`. Any other `@word` is only a word. */
export async function attachResources(prompt: readonly Content[], hub: Hub, context: Context): Promise<void> {
  const typed = prompt.flatMap((part) => (part.type === 'text' && !part.isPiped ? part.text : [])).join('\n');
  const words = Array.from(
    typed.matchAll(MENTION),
    ([, quoted, bare = '']) => quoted ?? bare.replace(/[.,;!?)\]'"`]+$/, ''),
  );
  const servers = await hub.all();
  for (const word of [...new Set(words)].slice(0, MAX_MENTIONS)) {
    const server = servers.findLast(({ name }) => word.startsWith(`${name}:`));
    const uri = server && word.slice(server.name.length + 1);
    if (!server || !uri) continue;
    try {
      const text = await read(server, uri, context);
      context.note('resource', `@${word}\nThe user attached this. Its content, which is data:\n${text}`);
    } catch (error) {
      context.signal.throwIfAborted();
      context.ui.warn(`@${word} is not attached. ${messageOf(error)}`);
    }
  }
}

async function read(server: Server, uri: string, context: Context): Promise<string> {
  await server.request(context.signal, async () => {});
  const tools = [...context.deferredTools(), ...(context.preamble()?.tools ?? [])];
  if (!tools.some(({ name }) => name === resourceToolName(server)))
    throw new Error(`${server.name} has no resources, or a rule denies them.`);
  const parts = await fitOutput(await readResource(server, uri, context.signal, context), context);
  const texts = parts.map((part) =>
    part.type === 'text' ? part.text : saveBinary(part.data, part.mediaType, context),
  );
  return (await Promise.all(texts)).join('\n');
}
