// One memory, and its file.

import { headOf, isObject, type JsonObject, oneLine, splitFrontmatter, textIn } from '../../../util/index.ts';
import { KINDS, type Kind } from './inputs.ts';

const VERSION = 1;
const FIELDS = ['title', 'name', 'kind', 'type', 'description', 'tags', 'updated'];

export interface Draft {
  title: string;
  content: string;
  kind: Kind;
  tags: string[];
  description?: string;
  /** Its frontmatter as it was read, so that a rewrite keeps what people have added. */
  fields?: JsonObject;
}

export interface Memory extends Draft {
  /** Its file's name, without the ending. */
  name: string;
  /** All of the file. */
  text: string;
  updatedAt: number;
  /** What is wrong with its frontmatter. It is found all the same. */
  flaw?: string;
}

export async function parseMemory(name: string, text: string, changedAt: number): Promise<Memory> {
  const { fields, body } = await splitFrontmatter(text, FIELDS);
  const isUnclosed = body === text && /^\s*---[ \t]*\n/.test(text);
  const head = text.slice(0, text.length - body.length);
  const isUnreadable = Object.keys(fields).length === 0 && /[^\s-]/.test(head);
  // Claude Code has `name` and `type`, the latter sometimes under `metadata`.
  const named = textIn(fields.kind ?? fields.type ?? (isObject(fields.metadata) ? fields.metadata.type : undefined));
  const kind = KINDS.find((one) => one === named?.toLowerCase());
  const title = textIn(fields.title ?? fields.name) ?? /^(?:title:|#) +(.+)/m.exec(text)?.[1];
  const flaws = [
    isUnclosed && 'its frontmatter has no closing ---',
    isUnreadable && 'its frontmatter cannot be read',
    named && !kind && `its kind must be one of ${KINDS.join(', ')}`,
  ];
  return {
    name,
    text,
    fields,
    title: oneLine(title ?? name.replace(/[-_]+/g, ' '), 120),
    description: textIn(fields.description),
    content: (isUnreadable ? text : body).trim(),
    kind: kind ?? 'project',
    tags: tagsOf(textIn(fields.tags)?.split(/[,[\]]/) ?? []),
    updatedAt:
      new Date(fields.updated instanceof Date ? fields.updated : String(fields.updated)).getTime() || changedAt,
    flaw: flaws.find(Boolean) || undefined,
  };
}

export const tagsOf = (tags: readonly string[]): string[] => [
  ...new Set(tags.map((tag) => oneLine(tag.replaceAll(',', ' '), 40).toLowerCase()).filter(Boolean)),
];

export function fileOf({ title, content, kind, tags, description, fields = {} }: Draft): string {
  if (Number(fields.version) > VERSION)
    throw new Error(`"${title}" was written by a newer harness, so it is not changed.`);
  const own = {
    version: VERSION,
    title: oneLine(title, 120),
    kind,
    description: description && oneLine(description),
    tags: tags.length > 0 ? tags : undefined,
    updated: new Date().toISOString(),
  };
  // JSON is YAML too, and keeps any text from being taken for more fields.
  const lines = Object.entries({ ...own, ...fields, ...own }).flatMap(([key, value]) =>
    value === undefined
      ? []
      : `${/^[\w-]+$/.test(key) ? key : JSON.stringify(key)}: ${key === 'kind' ? value : JSON.stringify(value)}`,
  );
  return `---\n${lines.join('\n')}\n---\n${content.trim()}\n`;
}

/** A file's name that says what the memory is, and that every system takes. */
export function nameFor(title: string): string {
  const name = headOf(
    title
      .normalize()
      .toLowerCase()
      .replace(/[^\p{L}\p{N}\p{M}]+/gu, '-'),
    60,
  ).replace(/^-|-$/g, '');
  return /^(?:|memory|con|prn|aux|nul|com\d|lpt\d)$/.test(name) ? `${name || 'untitled'}-note` : name;
}

export const gistOf = ({ description, content }: Draft, length: number): string =>
  oneLine(description ?? content, length);
