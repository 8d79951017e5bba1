// What a session asks of a server.
import type { Progress } from '@modelcontextprotocol/client';
import { fitOutput } from '../../../plugin/files.ts';
import { type Content, type Context, type RunOptions, type ToolOutput, toContent } from '../../../plugin/index.ts';
import { type JsonObject, oneLine, splitWords, UsageError } from '../../../util/index.ts';
import type { ListedPrompt } from './catalogue.ts';
import { contentOf, isRepeated, structuredText } from './content.ts';
import type { Server } from './server.ts';

export async function callTool(
  server: Server,
  name: string,
  input: JsonObject,
  { signal, onOutput }: RunOptions,
  context: Context,
): Promise<ToolOutput> {
  const onprogress = ({ progress, total, message = '' }: Progress): void =>
    onOutput(`${oneLine(`${progress}${total ? `/${total}` : ''} ${message}`)}\n`);
  const {
    content = [],
    structuredContent,
    isError,
  } = await server.request(signal, (client, options) =>
    client.callTool({ name, arguments: input }, { ...options, onprogress, resetTimeoutOnProgress: true }),
  );
  const parts = await contentOf(content, context);
  if (structuredContent !== undefined && !isRepeated(structuredContent, content))
    parts.push(...toContent(structuredText(structuredContent)));
  return { content: parts.length > 0 ? parts : 'The tool returned nothing.', isError };
}

export async function listResources(server: Server, signal: AbortSignal): Promise<string> {
  const resources = await server.request(signal, async () => server.catalogue?.resources ?? []);
  return resources.map(({ uri, name }) => `${uri} ${name}`).join('\n') || 'It lists none.';
}

export async function readResource(
  server: Server,
  uri: string,
  signal: AbortSignal,
  context: Context,
): Promise<Content[]> {
  const { contents } = await server.request(signal, (client, options) => client.readResource({ uri }, options));
  return contentOf(
    contents.map((resource) => ({ type: 'resource', resource })),
    context,
  );
}

export async function runPrompt(server: Server, prompt: ListedPrompt, args: string, context: Context): Promise<void> {
  const values = await promptArguments(prompt, args, context);
  const { messages } = await server.request(context.signal, (client, options) =>
    client.getPrompt({ name: prompt.name, arguments: values }, options),
  );
  const parts = await contentOf(
    messages.map(({ content }) => content),
    context,
  );
  if (parts.length === 0) throw new Error(`The prompt ${prompt.name} is empty.`);
  context.enqueueTurn(await fitOutput(parts, context));
}

/** Words fill the parameters in order, and the last takes all that is left. */
async function promptArguments(
  { parameters }: ListedPrompt,
  args: string,
  { ui }: Context,
): Promise<Record<string, string>> {
  // Prose may have an apostrophe.
  const words = parameters.length === 1 && !/^["']/.test(args) ? [args] : splitWords(args);
  const values: Record<string, string> = {};
  for (const [at, { name, isRequired }] of parameters.entries()) {
    const typed = at === parameters.length - 1 ? words.slice(at).join(' ') : words[at];
    const value = typed || (isRequired ? await ui.input(oneLine(name)) : undefined);
    if (value) values[name] = value;
    else if (isRequired) throw new UsageError(`That prompt needs its argument "${name}".`);
  }
  return values;
}
