// The client refuses a whole list or result for one field that breaks the protocol. So each is mended before it looks.
import { isSpecType, type JSONRPCMessage } from '@modelcontextprotocol/client';
import { isObject, type JsonObject, oneLine } from '../../../util/index.ts';

const textIn = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
const objectIn = (value: unknown): JsonObject | undefined => (isObject(value) ? value : undefined);

/** Each gives the fields of an item that harness uses, or nothing for an item that can't be addressed. */
const LISTS: Record<string, (item: JsonObject) => JsonObject | undefined> = {
  // Without its output schema, the client can't refuse the result of a call that has already taken effect.
  tools: ({ name, title, description, inputSchema, annotations, _meta }) =>
    textIn(name)
      ? {
          name,
          description: textIn(description)?.trim() || textIn(title) || textIn(objectIn(annotations)?.title),
          inputSchema: objectSchema(objectIn(inputSchema) ?? {}),
          annotations: { readOnlyHint: objectIn(annotations)?.readOnlyHint === true },
          _meta: objectIn(_meta),
        }
      : undefined,
  prompts: ({ name, description, arguments: given }) =>
    textIn(name)
      ? {
          name,
          description: textIn(description),
          arguments: [given]
            .flat()
            .filter(isObject)
            .flatMap(({ name, required }) => (textIn(name) ? { name, required: required === true } : [])),
        }
      : undefined,
  resources: ({ uri, name }) => (textIn(uri) ? { uri, name: textIn(name) ?? '' } : undefined),
  resourceTemplates: ({ uriTemplate, name }) =>
    textIn(uriTemplate) ? { uriTemplate, name: textIn(name) ?? '' } : undefined,
};

/** Arguments are always an object, whatever the schema says. PHP writes an empty one as `[]`, and Go as `null`. */
function objectSchema({ $schema: _, properties, required, ...rest }: JsonObject): JsonObject {
  return {
    ...rest,
    type: 'object',
    ...(isObject(properties) && { properties }),
    ...(Array.isArray(required) && { required: required.filter(textIn) }),
  };
}

/** Changes `message` in place. `log` hears of each item that is left out. */
export function mendResult(message: JSONRPCMessage, log: (line: string) => void): void {
  if (!('result' in message)) return;
  const result: JsonObject = message.result;
  for (const [list, mend] of Object.entries(LISTS)) {
    if (!(list in result)) continue;
    result[list] = [result[list] ?? []].flat().flatMap((item) => {
      const mended = isObject(item) ? mend(item) : undefined;
      if (!mended) log(`One of its ${list} has no name or address, and is left out: ${oneLine(JSON.stringify(item))}`);
      return mended ?? [];
    });
  }
  for (const key of ['nextCursor', 'isError', 'structuredContent']) if (result[key] === null) delete result[key];
  if (result.nextCursor === '') delete result.nextCursor;
  if ('content' in result) result.content = [result.content ?? []].flat().map(blockOf);
}

/** What is no block of the protocol's, even without its nulls, is shown as text. */
function blockOf(given: unknown): unknown {
  const block = isObject(given) ? Object.fromEntries(Object.entries(given).filter(([, is]) => is !== null)) : given;
  if (isSpecType.ContentBlock(block)) return block;
  return { type: 'text', text: textIn(given) ?? JSON.stringify(given) };
}
