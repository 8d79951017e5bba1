// What one agent's markdown file says.

import type { Effort } from '../../../plugin/index.ts';
import { type DefinitionFile, effortIn, type Format } from '../../../plugin/settings.ts';
import { flagIn, hashOf, hostPath, isObject, type JsonObject, oneLine, textIn, wordsIn } from '../../../util/index.ts';

const MAX_DESCRIPTION = 1024;
const FIELDS = `name description tools disallowedTools allowed-tools model effort maxTurns permissionMode mcpServers
  keepsOriginals background isolation skills hooks`.split(/\s+/);

export interface Profile {
  name: string;
  description: string;
  role: string;
  /** Absent for a built-in one, and for one from the settings. */
  file?: DefinitionFile;
  isFromSettings?: boolean;
  /** Absent for all of its caller's. */
  tools?: string[];
  disallowedTools: string[];
  model?: string;
  effort?: Effort;
  maxTurns?: number;
  /** Of the permission modes, only those that allow less are heeded. */
  onlyReads: boolean;
  neverAsks: boolean;
  keepsOriginals: boolean;
  isBackground: boolean;
  inWorktree: boolean;
  skills: string[];
  hooks?: unknown;
  /** Why a part of it is not in force. */
  flaws: string[];
}

export const PROFILE_FORMAT: Format<Profile> = {
  fields: FIELDS,
  parse: profileOf,
  describePowers: ({ hooks }, { path }, shownHooks) =>
    `${hostPath.basename(path)} ${shownHooks} (${hashOf(JSON.stringify(hooks)).slice(0, 16)})`,
};

export function profileOf(fields: JsonObject, body: string, file?: DefinitionFile): Profile {
  const description = textIn(fields.description);
  if (!description) throw new Error('it has no description');
  const own = oneLine(textIn(fields.name) ?? hostPath.basename(file?.path ?? '', '.md'), 64).replaceAll(' ', '-');

  const flaws: string[] = [];
  const mode = textIn(fields.permissionMode);
  if (mode && !['plan', 'dontAsk', 'default'].includes(mode))
    flaws.push(`its permissionMode ${mode} is ignored, since an agent never gets more than its caller`);
  if ([fields.mcpServers].flat().some((server) => server && typeof server === 'object'))
    flaws.push("servers that its mcpServers defines are not started; add them to the session's");
  if (fields['allowed-tools'] && !fields.tools)
    flaws.push('allowed-tools does not limit an agent, so it has all tools; write tools');
  const turns = Number(fields.maxTurns);
  const maxTurns = Number.isInteger(turns) && turns > 0 ? turns : undefined;
  if (fields.maxTurns != null && !maxTurns) flaws.push('maxTurns must be a whole number above 0');
  // opencode's form, `{ write: false }`, takes tools away.
  const switches = Object.entries(isObject(fields.tools) ? fields.tools : {});
  const listed = /^(?:all(?: tools)?|inherit)$/i.test(textIn(fields.tools) ?? '') ? [] : wordsIn(fields.tools);
  const plugin = file?.place.plugin;
  return {
    name: plugin ? `${plugin.name}:${own}` : own,
    description: oneLine(description.replaceAll('\\n', ' '), MAX_DESCRIPTION),
    role: body.trim(),
    file,
    tools: listed.length > 0 || (Array.isArray(fields.tools) && fields.tools.length === 0) ? listed : undefined,
    disallowedTools: [
      ...wordsIn(fields.disallowedTools ?? fields['disallowed-tools']),
      ...switches.flatMap(([tool, isOn]) => (isOn === false ? tool : [])),
    ],
    model: textIn(fields.model),
    effort: effortIn(fields, flaws),
    maxTurns,
    onlyReads: mode === 'plan',
    neverAsks: mode === 'dontAsk',
    keepsOriginals: flagIn(fields, 'keepsOriginals') ?? false,
    isBackground: flagIn(fields, 'background') ?? false,
    inWorktree: textIn(fields.isolation) === 'worktree',
    skills: wordsIn(fields.skills),
    hooks: fields.hooks ?? undefined,
    flaws,
  };
}
