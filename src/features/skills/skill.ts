// What one SKILL.md or markdown command says.
import { posix } from 'node:path';
import { splitFrontmatter } from '../../core/frontmatter.ts';
import { patternsIn } from '../../core/globs.ts';
import { EFFORTS, type Effort } from '../../core/model.ts';
import type { Plugin } from '../../core/plugins.ts';
import { oneLine } from '../../core/text.ts';

export const MAX_DESCRIPTION = 1024;

/** A fence that opens with `!`, or `!` and a code span at the start of a word. */
export const INLINE_COMMAND = /^[ \t]*```![ \t]*\n([\s\S]*?)\n[ \t]*```[ \t]*$|(?<!\S)!`([^`\n]+)`/gm;

/** A folder that holds skills or commands. A plugin's may also be one of them. */
export interface Place {
  path: string;
  kind: 'skill' | 'command';
  scope: 'user' | 'project' | 'plugin';
  plugin?: Plugin;
}

export interface SkillFile {
  place: Place;
  /** The names that lead to it from its place, the last being its own. */
  trail: string[];
  path: string;
  /** These two have their links resolved. */
  realPath: string;
  folder: string;
  /** Where the link leads by which it lies outside the project that names it. */
  outside?: string;
}

export interface Skill extends SkillFile {
  name: string;
  aliases: string[];
  description: string;
  argumentHint?: string;
  argumentNames: string[];
  body: string;
  isForUser: boolean;
  isForModel: boolean;
  /** Whether the model is told of it. With `paths`, that waits until work reaches a file that fits. */
  isListed: boolean;
  paths: string[];
  allow: string[];
  deny: string[];
  hooks?: unknown;
  model?: string;
  effort?: Effort;
  isForked: boolean;
  agent?: string;
  /** Why a part of it is not in force. */
  flaws: string[];
}

/** Rejects, with the reason, for a file that is of no use. */
export async function parseSkill(file: SkillFile, text: string): Promise<Skill> {
  const { fields, body } = await splitFrontmatter(text);
  if (body === text && /^\s*---[ \t]*\n[\w-]+:/.test(text)) throw new Error('its frontmatter has no closing ---');
  if (body.trim() === '') throw new Error('it holds no instructions');

  const flaws: string[] = [];
  const flag = (key: string, usual: boolean): boolean => {
    const value = textIn(fields[key])?.toLowerCase();
    if (value === undefined) return usual;
    if (!/^(?:true|yes|on|1|false|no|off|0)$/.test(value)) throw new Error(`${key} must be true or false`);
    return /^(?:true|yes|on|1)$/.test(value);
  };
  const effort = EFFORTS.find((level) => level === textIn(fields.effort)?.toLowerCase());
  if (fields.effort && !effort) flaws.push(`effort must be one of ${EFFORTS.join(', ')}`);
  const about = [fields.description, fields.when_to_use].flatMap((value) => textIn(value) ?? []).join(' ');
  const hint = fields['argument-hint'];
  const argumentNames = wordsIn(fields.arguments).filter((name) => /^[a-z_][\w-]*$/i.test(name));
  const isForModel = !flag('disable-model-invocation', false);
  const [name = '', ...aliases] = namesOf(file, textIn(fields.name));
  const model = textIn(fields.model);
  return {
    name,
    aliases,
    description: oneLine(about || (/[^\s#].*/.exec(body)?.[0] ?? ''), MAX_DESCRIPTION),
    // Unquoted, `[file]` is a list to YAML.
    argumentHint: oneLine(
      Array.isArray(hint)
        ? `[${textIn(hint) ?? '…'}]`
        : (textIn(hint) ?? argumentNames.map((one) => `<${one}>`).join(' ')),
      80,
    ),
    argumentNames,
    body: body.trim(),
    isForUser: flag('user-invocable', true),
    isForModel,
    isListed: isForModel && (file.place.kind === 'skill' || about !== ''),
    paths: patternsIn(fields.paths),
    allow: wordsIn(fields['allowed-tools']),
    deny: wordsIn(fields['disallowed-tools']),
    hooks: fields.hooks ?? undefined,
    model: model === 'inherit' ? undefined : model,
    effort,
    isForked: fields.context === 'fork',
    agent: textIn(fields.agent),
    flaws,
    // Last, since V8 is slow to add fields to a copy.
    ...file,
  };
}

/** The name that it goes by, then the others that it answers to. */
export function namesOf({ place, trail, path }: SkillFile, declared?: string): string[] {
  const { kind, plugin } = place;
  const own = trail.at(-1) ?? posix.basename(kind === 'skill' ? posix.dirname(path) : path, '.md');
  // A plugin's folder may be named after its version.
  const names = kind === 'command' ? [trail.join(':'), own] : plugin ? [declared, own] : [own, declared];
  const typable = names.flatMap((name) => (name ? asTypable(name) : []));
  const [first = own] = typable;
  const prefixed = plugin && !first.startsWith(`${plugin.name}:`) ? [`${plugin.name}:${first}`] : [];
  return [...new Set([...prefixed, ...typable])];
}

/** The first test spares most starts the compiling of Unicode's tables. */
const asTypable = (name: string): string =>
  /^[\w.:-]+$/.test(name) ? name : name.normalize().replace(/[^\p{L}\p{M}\p{N}_.:-]+/gu, '-');

function textIn(value: unknown): string | undefined {
  if (Array.isArray(value)) return value.flatMap((item) => textIn(item) ?? []).join(', ') || undefined;
  return typeof value === 'object' ? undefined : String(value ?? '').trim() || undefined;
}

/** A list, or one text with spaces or commas outside its brackets. */
function wordsIn(value: unknown): string[] {
  const words: string[] = [];
  let word = '';
  let depth = 0;
  for (const character of textIn(value) ?? '') {
    if (character === '(') depth += 1;
    else if (character === ')') depth -= 1;
    if (depth > 0 || !/[\s,"'[\]]/.test(character)) word += character;
    else if (word) {
      words.push(word);
      word = '';
    }
  }
  return word ? [...words, word] : words;
}
