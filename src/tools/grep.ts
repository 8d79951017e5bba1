import { defineTool } from '../core/context.ts';
import description from './grep.md';
import { GREP_INPUT } from './search/grep-input.ts';

export const grep = defineTool({
  name: 'Grep',
  description,
  lean: { description: 'Finds the files that hold a word.', fields: ['pattern'] },
  inputSchema: GREP_INPUT,
  prepare: async (input, context) => (await import('./search/grep.ts')).prepareGrep(input, context),
});
