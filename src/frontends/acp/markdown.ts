// Editors draw all text as markdown, so what is only text has to be marked as such.
import type { ToolCallContent } from '@agentclientprotocol/sdk';
import { sanitize, type View, viewText } from '../../sdk/client.ts';

export function fenced(text: string, language = ''): string {
  const safe = sanitize(text).trimEnd();
  const longest = (safe.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${safe}\n${fence}`;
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
