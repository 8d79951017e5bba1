// Editors draw all text as markdown, so what is only text has to be marked as such.
import type { ToolCallContent } from '@agentclientprotocol/sdk';
import { type View, viewText } from '../../service/client.ts';
import { codeBlock, sanitize } from '../../util/index.ts';

export function fenced(text: string, language = ''): string {
  return codeBlock(sanitize(text).trimEnd(), language);
}

/** One line reads as prose. Several keep their layout. */
export function literal(text: string): string {
  if (text.trim().includes('\n')) return fenced(text);
  return sanitize(text.trim()).replace(/[\\`*_[\]<>&~|]|^[#+-]/g, '\\$&');
}

export function markdownOf(view: View): string {
  if (view.kind === 'markdown') return view.text;
  return view.kind === 'text' ? literal(view.text) : fenced(viewText(view), view.kind === 'diff' ? 'diff' : '');
}

export const asContent = (text: string): ToolCallContent => ({ type: 'content', content: { type: 'text', text } });
