// How a call looks in an editor. All of it comes from the call's effects and views, and none from its tool's name.
import type { ToolCallContent, ToolCallLocation, ToolKind } from '@agentclientprotocol/sdk';
import type { ApprovalRequest, CallItem, FileDiff, ResultRecord, View } from '../../service/client.ts';
import { headOf, spellHidden } from '../../util/index.ts';
import type { Card, Editor } from './editor.ts';
import { asContent, fenced, literal, markdownOf } from './markdown.ts';

const MAX_RESULT_CHARS = 16 * 1024;

type Declared = Pick<CallItem, 'tool' | 'summary' | 'effects' | 'input'>;

const revealed = (text: string): string =>
  spellHidden(text, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

export function cardOf(call: Declared, editor: Editor): Card {
  const { tool, summary, effects, input } = call;
  const command = effects.find((effect) => effect.kind === 'command')?.command;
  return {
    title: revealed(command ?? (summary === tool ? tool : `${tool} ${summary}`)),
    name: tool,
    kind: kindOf(call),
    locations: effects.flatMap((effect) => ('path' in effect ? { path: editor.pathOf(effect.path) } : [])),
    rawInput: input,
  };
}

function kindOf({ effects, input }: Declared): ToolKind {
  const has = (kind: string): boolean => effects.some((effect) => effect.kind === kind);
  if (has('command') || has('input')) return 'execute';
  if (has('network')) return 'fetch';
  if (has('write')) return 'edit';
  if (has('read')) return 'pattern' in input || 'query' in input ? 'search' : 'read';
  return has('session') ? 'think' : 'other';
}

/** All that a person must see to approve the call. */
export function requestCard(request: ApprovalRequest, editor: Editor): Card {
  const { title, effects, preview, reason, agent, input } = request;
  const card = { ...cardOf(request, editor), ...(preview && viewed(preview, editor)) };
  const details = effects.flatMap((effect) => {
    if ('command' in effect) return fenced(revealed(effect.command), 'sh');
    if (effect.kind === 'unknown') return fenced(revealed(JSON.stringify(input, null, 2)), 'json');
    const isLink = 'path' in effect && effect.realPath !== effect.path;
    return isLink ? literal(revealed(`${effect.path} leads to ${effect.realPath}`)) : [];
  });
  const why = literal(`${agent ? `The subagent ${agent}` : 'This'} needs approval because ${reason}.`);
  return {
    ...card,
    ...(title && { title: `${title} ${card.title}` }),
    content: [...[why, ...details].map(asContent), ...(card.content ?? [])],
  };
}

export function resultCard({ outcome, view, message }: ResultRecord, editor: Editor): Partial<Card> {
  const status = outcome === 'ok' ? 'completed' : 'failed';
  if (view) return { status, ...viewed(view, editor) };
  const content = message.content.map((part): ToolCallContent => {
    if (part.type === 'image')
      return { type: 'content', content: { type: 'image', data: part.data, mimeType: part.mediaType } };
    const { text } = part;
    return asContent(fenced(text.length > MAX_RESULT_CHARS ? `${headOf(text, MAX_RESULT_CHARS)}\n…` : text));
  });
  return { status, content };
}

function viewed(view: View, editor: Editor): Partial<Card> {
  if (view.kind !== 'diff') return { content: [asContent(markdownOf(view))] };
  const content: ToolCallContent[] = [];
  const locations: ToolCallLocation[] = [];
  for (const file of view.files) {
    const path = editor.pathOf(file.path);
    const hunks = hunksOf(file);
    locations.push({ path, line: hunks[0]?.line });
    for (const { oldText, newText } of hunks)
      content.push({ type: 'diff', path, oldText: file.change === 'created' ? null : oldText, newText });
    if (file.isCut) content.push(asContent('The rest is too long to show.'));
  }
  const isDeletion = view.files.length > 0 && view.files.every(({ change }) => change === 'deleted');
  return { content, locations, ...(isDeletion && { kind: 'delete' }) };
}

/** A view holds a patch and not whole files, so each hunk is a diff of its own. */
function hunksOf({ patch }: FileDiff): { line: number; oldText: string; newText: string }[] {
  return patch.split(/(?<=\n)(?=@@ )/).flatMap((hunk) => {
    const [header = '', ...lines] = hunk.split('\n');
    const start = /^@@ \S+ \+(\d+)/.exec(header)?.[1];
    if (start === undefined) return [];
    const side = (sign: string): string =>
      lines.flatMap((line) => (line[0] === ' ' || line[0] === sign ? `${line.slice(1)}\n` : [])).join('');
    const unchanged = lines.findIndex((line) => line[0] !== ' ');
    return { line: Number(start) + Math.max(0, unchanged), oldText: side('-'), newText: side('+') };
  });
}
