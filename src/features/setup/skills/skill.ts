// What one SKILL.md or markdown command says.

import type { Effort } from '../../../plugin/index.ts';
import { type DefinitionFile, effortIn, type Format } from '../../../plugin/settings.ts';
import {
  flagIn,
  hashOf,
  hostPath,
  type JsonObject,
  oneLine,
  patternsIn,
  textIn,
  wordsIn,
} from '../../../util/index.ts';
import { asTypable, MAX_DESCRIPTION } from './names.ts';

const FIELDS = `name description when_to_use argument-hint arguments disable-model-invocation user-invocable paths
  allowed-tools disallowed-tools hooks model effort context agent`.split(/\s+/);

/** A fence that opens with `!`, or `!` and a code span at the start of a word. */
export const INLINE_COMMAND =
  /^[ \t]*```![ \t]*\n((?:(?!\n[ \t]*```!)[\s\S])*?)\n[ \t]*```[ \t]*$|(?<!\S)!`([^`\n]+)`/gm;

export interface Skill extends DefinitionFile {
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

export const SKILL_FORMAT: Format<Skill> = {
  fields: FIELDS,
  parse: parseSkill,
  // Inline commands go through the gate, so they count only where the skill's own rules could let them pass.
  describePowers({ place, path, allow, hooks, body }, _file, shownHooks) {
    const commands = Array.from(body.matchAll(INLINE_COMMAND), ([, fenced, spanned]) => fenced ?? spanned);
    const powers = [
      allow.length > 0 && `allows ${allow.join(', ')}`,
      commands.length > 0 && `runs ${commands.join(', ')}`,
      hooks && shownHooks,
    ];
    const digest = hashOf(JSON.stringify([allow, commands, hooks])).slice(0, 16);
    // A package's skill must not pass for a trusted one of the same name, since its scripts are others.
    const name = place.package ? path : hostPath.relative(place.path, path);
    return `${name} ${powers.filter(Boolean).join('; ')} (${digest})`;
  },
};

function parseSkill(fields: JsonObject, body: string, file: DefinitionFile): Skill {
  const flaws: string[] = [];
  const flag = (key: string, usual: boolean): boolean => flagIn(fields, key) ?? usual;
  const effort = effortIn(fields, flaws);
  const about = [fields.description, fields.when_to_use].flatMap((value) => textIn(value) ?? []).join(' ');
  const description = oneLine(about || (/[^\s#].*/.exec(body)?.[0] ?? ''), MAX_DESCRIPTION);
  if (!about && !body.trim()) flaws.push('its file holds no instructions');
  const hint = fields['argument-hint'];
  const argumentNames = wordsIn(fields.arguments).filter((name) => /^[a-z_][\w-]*$/i.test(name));
  const isForModel = !flag('disable-model-invocation', false);
  const [name = '', ...aliases] = namesOf(file, textIn(fields.name));
  const model = textIn(fields.model);
  return {
    name,
    aliases,
    description,
    // Unquoted, `[file]` is a list to YAML.
    argumentHint: oneLine(
      Array.isArray(hint)
        ? `[${textIn(hint) ?? '…'}]`
        : (textIn(hint) ?? argumentNames.map((one) => `<${one}>`).join(' ')),
      80,
    ),
    argumentNames,
    body: body.trim() || about,
    isForUser: flag('user-invocable', true),
    isForModel,
    isListed: isForModel && (about !== '' || (file.place.kind === 'skill' && body.trim() !== '')),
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
export function namesOf({ place, trail, path }: DefinitionFile, declared?: string): string[] {
  const { kind, plugin } = place;
  const own = trail.at(-1) ?? hostPath.basename(kind === 'skill' ? hostPath.dirname(path) : path, '.md');
  // A plugin's folder may be named after its version.
  const names = kind === 'command' ? [trail.join(':'), own] : plugin ? [declared, own] : [own, declared];
  const typable = names.flatMap((name) => (name ? asTypable(name) : []));
  const [first = own] = typable;
  const prefixed = plugin && !first.startsWith(`${plugin.name}:`) ? [`${plugin.name}:${first}`] : [];
  return [...new Set([...prefixed, ...typable])];
}
