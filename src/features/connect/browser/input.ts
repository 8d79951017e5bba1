import type { Infer } from '../../../util/index.ts';

export const inputSchema = {
  type: 'object',
  properties: {
    action: { type: 'string', enum: ['open', 'click', 'type', 'press', 'snapshot', 'screenshot', 'console', 'close'] },
    url: { type: 'string', description: 'To open. Without it, the page is reloaded' },
    ref: { type: 'string', description: 'The element, from a snapshot. Optional for press and screenshot' },
    text: { type: 'string', description: "To type in place of a field's content, or the option to select" },
    key: { type: 'string', description: 'To press, also after typing: Enter, Shift+Tab' },
    accept: { type: 'boolean', description: 'Accept a confirm or prompt dialog, the latter with text' },
    until: { type: 'string', description: 'Then wait for this text to appear' },
    width: { type: 'integer', minimum: 200, maximum: 2000, description: 'Of the window, from now on' },
    full_page: { type: 'boolean', description: 'For screenshot' },
    offset: { type: 'integer', minimum: 0, description: 'To read on in a long result' },
  },
  required: ['action'],
} as const;

export type Input = Infer<typeof inputSchema>;
