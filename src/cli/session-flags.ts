// The flags with which programs, more than people, shape a session.

import { FILE_SCOPES } from '../config/scopes.ts';
import { type Effort, thinkingEffort } from '../core/model.ts';
import type { FileScope } from '../core/setup.ts';
import { currentName } from '../core/tool-names.ts';
import { positionOf } from '../frontends/print/message-id.ts';
import type { ClientOptions } from '../runtime/options.ts';
import { isObject, type JsonObject, oneLine, UsageError } from '../util/index.ts';
import type { Flags } from './flags.ts';

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

const namesIn = (list: string): string[] => list.split(/[\s,]+/).filter(Boolean);

export async function jsonFlag(flags: Flags, name: 'agents' | 'json-schema'): Promise<JsonObject | undefined> {
  const source = flags[name];
  return source === undefined ? undefined : (await import('./flag-files.ts')).readObject(`--${name}`, source);
}

export async function profilesOf(flags: Flags): Promise<JsonObject | undefined> {
  const profiles = await jsonFlag(flags, 'agents');
  for (const [name, profile] of Object.entries(profiles ?? {})) {
    const { description, prompt } = isObject(profile) ? profile : ({} as JsonObject);
    if (typeof description !== 'string' || !description.trim() || typeof prompt !== 'string')
      throw new UsageError(`--agents: "${oneLine(name, 60)}" needs a description and a prompt.`);
  }
  return profiles;
}

export async function promptFlag(
  flags: Flags,
  name: 'system-prompt' | 'append-system-prompt',
): Promise<string | undefined> {
  const path = flags[`${name}-file`];
  if (path === undefined) return flags[name];
  if (flags[name]) throw new UsageError(`Give --${name} or --${name}-file, not both.`);
  return (await import('./flag-files.ts')).readPrompt(`--${name}-file`, path);
}

export function effortOf({ effort, thinking, 'max-thinking-tokens': tokens }: Flags): Effort | undefined {
  if (tokens !== undefined && !/^\d+$/.test(tokens))
    throw new UsageError(`--max-thinking-tokens must be a whole number, not "${oneLine(tokens, 60)}".`);
  return thinking === 'disabled' ? 'none' : (effort ?? (tokens === undefined ? undefined : thinkingEffort(+tokens)));
}

export function builtInToolsOf({ tools }: Flags): string[] | undefined {
  if (tools === undefined || tools === 'default') return undefined;
  return namesIn(tools).map(currentName);
}

export function skippedScopesOf({ bare, 'setting-sources': sources = bare && '' }: Flags): FileScope[] | undefined {
  if (sources === undefined) return undefined;
  const kept = namesIn(sources);
  const unknown = kept.find((name) => !FILE_SCOPES.some((scope) => scope === name));
  if (unknown)
    throw new UsageError(`--setting-sources takes ${FILE_SCOPES.join(', ')}, not "${oneLine(unknown, 60)}".`);
  return FILE_SCOPES.filter((scope) => !kept.includes(scope));
}

export function sessionIdOf(
  { 'session-id': id, 'fork-session': isFork }: Flags,
  isResumed: boolean,
): string | undefined {
  if (id === undefined) return undefined;
  if (!UUID.test(id)) throw new UsageError(`--session-id must be a UUID, not "${oneLine(id, 60)}".`);
  if (isResumed && !isFork)
    throw new UsageError('A resumed session keeps its id. Add --fork-session, or leave out --session-id.');
  return id;
}

export function resumeAtOf({ 'resume-session-at': id }: Flags, isResumed: boolean): ClientOptions['resumeAt'] {
  if (id === undefined) return undefined;
  if (!isResumed) throw new UsageError('--resume-session-at needs --continue or --resume.');
  const position = positionOf(id);
  if (!position)
    throw new UsageError('--resume-session-at takes the uuid of a reply or a tool result of the main agent.');
  return position;
}
