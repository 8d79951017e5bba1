// A tool. It declares what it reads, so the permission rules for reading apply to it.
import { resolve } from 'node:path';
import { defineExtension, defineTool } from 'harness-code';

const wordCount = defineTool({
  name: 'WordCount',
  description: 'Counts the words of a text file.',
  inputSchema: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
  prepare: ({ path }, { workspace, cwd }) => ({
    summary: path,
    effects: [{ kind: 'read', path: resolve(cwd, path) }],
    async run() {
      const text = new TextDecoder().decode(await workspace.readFile(resolve(cwd, path)));
      return `${text.match(/\S+/g)?.length ?? 0} words`;
    },
  }),
});

export default defineExtension({ name: 'word-count', tools: [wordCount] });
