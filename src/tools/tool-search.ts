import { within } from '../core/async.ts';
import type { ToolDeclaration } from '../core/model.ts';
import { oneLine } from '../core/text.ts';
import { defineTool } from '../core/tool.ts';
import description from './tool-search.md';

/** For servers that are still connecting. */
const PENDING_WAIT_MS = 5000;
const MAX_MATCHES = 5;
const MAX_INDEX_CHARS = 3000;

export const toolSearch = defineTool({
  name: 'ToolSearch',
  description,
  // Small models take it for a search of the project. A wrong call tells them a tool's fields.
  lean: false,
  inputSchema: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
  prepare: ({ query }, context) => ({
    summary: query,
    effects: [{ kind: 'session' }],
    async run() {
      const words = query
        .replace(/^select:/i, '')
        .split(/[\s,]+/)
        .filter(Boolean);
      // Tools that are asked for by name wait for their own servers only.
      const isName = (word: string): boolean =>
        word.includes('__') || context.deferredTools().some(({ name }) => name === word);
      const waits = words.every(isName) ? words.map((name) => context.offered(name)) : [context.offered()];
      await within(PENDING_WAIT_MS, Promise.all(waits));
      const tools = context.deferredTools();
      const found = search(
        words.map((word) => word.toLowerCase()),
        tools,
      );
      const schemas = found.map(({ name, description, inputSchema }) =>
        JSON.stringify({ name, description, input: inputSchema }),
      );
      return {
        content: schemas.join('\n') || `No tool matches. ${toolIndex(tools) ?? ''}`,
        view: { kind: 'text', text: found.map(({ name }) => name).join(', ') || 'No tool matches.' },
      };
    },
  }),
});

function search(words: readonly string[], tools: readonly ToolDeclaration[]): ToolDeclaration[] {
  const named = tools.filter((tool) => words.includes(tool.name.toLowerCase()));
  if (named.length > 0) return named;
  const scoreOf = ({ name, description }: ToolDeclaration): number =>
    words.reduce(
      (score, word) =>
        score + (name.toLowerCase().includes(word) ? 3 : Number(description.toLowerCase().includes(word))),
      0,
    );
  return tools
    .map((tool) => ({ tool, score: scoreOf(tool) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_MATCHES)
    .map(({ tool }) => tool);
}

/** What the model is told of the deferred tools: a line each while that is cheap, then names, then a count. */
export function toolIndex(tools: readonly ToolDeclaration[], isBrief = false): string | undefined {
  if (tools.length === 0) return undefined;
  const lead = `Further tools (${isBrief ? '' : 'ToolSearch gives their schemas, '}CallTool runs them):`;
  const described = tools
    .map(({ name, description }) => `${name}: ${oneLine(description.split(/\n|(?<=\.) /)[0] ?? '', 100)}`)
    .join('\n');
  if (!isBrief && described.length <= MAX_INDEX_CHARS) return `${lead}\n${described}`;
  const all = `${tools.map((tool) => tool.name).join(', ')}, `;
  const names = all.slice(0, all.lastIndexOf(', ', MAX_INDEX_CHARS)).split(', ');
  return `${lead} ${names.join(', ')}${names.length < tools.length ? `, and ${tools.length - names.length} more` : ''}`;
}
