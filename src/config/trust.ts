import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { hashOf } from '../core/hash.ts';
import { isObject, type JsonObject, own } from '../core/json.ts';
import { qualified } from '../core/remote.ts';
import { OF_A_PROVIDER } from './merge.ts';
import type { Places } from './places.ts';
import { SETTINGS_SCHEMA } from './schema.ts';
import { readStored, writeStored } from './stored.ts';

/** Keys that can't run code, widen permissions or redirect traffic. Every other key waits for trust. */
const HARMLESS = new Set([
  '$schema',
  'version',
  'model',
  'smallModel',
  'fallbackModel',
  'effort',
  'maxOutputTokens',
  'terminal',
  'compaction',
  'permissions.deny',
  'permissions.ask',
]);

const isEmpty = (value: unknown): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;

/** Parts a project's settings into those that always apply and those that need trust, the latter by dotted key. */
export function splitByTrust(values: JsonObject, prefix = ''): { harmless: JsonObject; guarded: JsonObject } {
  const harmless: JsonObject = {};
  const guarded: JsonObject = {};
  for (const [key, value] of Object.entries(values)) {
    // Quoted, a key with a dot in it can't pass for a nested one and hide it from the fingerprint.
    const name = prefix + (key.includes('.') ? JSON.stringify(key) : key);
    // A model that belongs to the project's provider would mean nothing to the user's.
    const isBound = values.provider !== undefined && OF_A_PROVIDER.includes(name);
    if (HARMLESS.has(name) && !isBound) harmless[key] = value;
    else if (prefix === '' && key === 'permissions' && isObject(value)) {
      const inner = splitByTrust(value, 'permissions.');
      harmless[key] = inner.harmless;
      Object.assign(guarded, inner.guarded);
    } else if (!isEmpty(value)) guarded[name] = value;
  }
  return { harmless, guarded };
}

/** The guarded settings of a project, by file and key. */
export type Guarded = Record<string, JsonObject>;

/** Several sources may speak of one file, even under one key, and none may hide another. */
export function mergeGuarded(sources: readonly Guarded[]): Guarded {
  const files = new Map<string, JsonObject>();
  for (const [file, values] of sources.flatMap((source) => Object.entries(source))) {
    for (const [key, value] of Object.entries(values)) {
      const earlier = own(files.get(file), key);
      files.set(file, { ...files.get(file), [key]: earlier === undefined ? value : [earlier, value].flat() });
    }
  }
  return Object.fromEntries(files);
}

/** What is trusted or not by itself: a rule, a hook, a server, or else a whole key. */
export interface Part {
  file: string;
  key: string;
  /** The key's value, cut down to this part. */
  value: unknown;
  id: string;
}

/** These decide together where requests and keys go, so a change to one is a change to all. */
const OF_THE_ENDPOINT = ['provider', 'providers', ...OF_A_PROVIDER];

const trustPath = (places: Places): string =>
  join(places.state, 'trust', `${hashOf(qualified(places, places.root))}.json`);

function fingerprint(value: unknown): string {
  const sorted = (_key: string, inner: unknown): unknown =>
    isObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner;
  return hashOf(JSON.stringify(value, sorted));
}

function piecesOf(key: string, value: unknown): unknown[] {
  if (Array.isArray(value)) return value.map((item) => [item]);
  if (key !== 'hooks' || !isObject(value)) return [value];
  return Object.entries(value).flatMap(([event, groups]) =>
    piecesOf(event, groups).map((group) => ({ [event]: group })),
  );
}

export function partsOf(guarded: Guarded): Part[] {
  const entries = Object.entries(guarded).flatMap(([file, values]) =>
    Object.entries(values).map(([key, value]) => ({ file, key, value })),
  );
  const endpoint = entries.filter(({ key }) => OF_THE_ENDPOINT.includes(key));
  return entries.flatMap(({ file, key, value: whole }) =>
    piecesOf(key, whole).map((value) => {
      return { file, key, value, id: fingerprint(OF_THE_ENDPOINT.includes(key) ? endpoint : [file, key, value]) };
    }),
  );
}

/** The reverse of `partsOf`. */
export function joinParts(parts: readonly Part[]): Guarded {
  return joined([{}, ...parts.map(({ file, key, value }) => ({ [file]: { [key]: value } }))]) as Guarded;
}

function joined(values: unknown[]): unknown {
  if (values.every(Array.isArray)) return values.flat();
  if (!values.every(isObject)) return values.at(-1);
  const byKey = new Map<string, unknown[]>();
  for (const [key, inner] of values.flatMap(Object.entries)) if (!byKey.get(key)?.push(inner)) byKey.set(key, [inner]);
  return Object.fromEntries([...byKey].map(([key, inners]) => [key, joined(inners)]));
}

/** Trust is given part by part, so that one which changes does not switch off the rest, such as a guarding hook. */
export function sortByTrust(places: Places, guarded: Guarded): { admitted: Part[]; waiting: Part[] } {
  const parts = partsOf(guarded);
  const stored = parts.length > 0 ? readStored(trustPath(places)) : undefined;
  const ids = new Set(Array.isArray(stored?.parts) ? stored.parts : partsUnder(stored?.fingerprint, parts));
  return { admitted: parts.filter(({ id }) => ids.has(id)), waiting: parts.filter(({ id }) => !ids.has(id)) };
}

/** A record may hold one fingerprint in place of parts: of everything, or of the keys that are not the features'. */
function partsUnder(stored: unknown, parts: Part[]): string[] {
  if (!stored) return [];
  const core = parts.filter(({ key }) => key === 'imports' || own(SETTINGS_SCHEMA.properties, key.split('.')[0] ?? ''));
  const covered = [parts, core].find((some) => fingerprint(joinParts(some)) === stored);
  return covered?.map(({ id }) => id) ?? [];
}

export function recordTrust(places: Places, parts: readonly Part[]): void {
  writeStored(trustPath(places), { folder: qualified(places, places.root), parts: parts.map(({ id }) => id) });
}

export function forgetTrust(places: Places): void {
  rmSync(trustPath(places), { force: true });
}

/** A project's values without those that wait. `admitted` is by dotted key, as `splitByTrust` gives them. */
export function withAdmitted(values: JsonObject, admitted: JsonObject = {}): JsonObject {
  const { harmless } = splitByTrust(values);
  for (const [key, value] of Object.entries(admitted)) {
    const [, inner] = /^permissions\.(\w+)$/.exec(key) ?? [];
    if (inner && isObject(harmless.permissions)) harmless.permissions[inner] = value;
    else if (Object.hasOwn(values, key)) harmless[key] = value;
  }
  return harmless;
}

/** Such as `env, permissions.allow in .claude/settings.json`. */
export function describeParts(parts: readonly Part[]): string {
  return Object.entries(joinParts(parts))
    .map(([file, values]) => `${Object.keys(values).join(', ')} in ${file}`)
    .join('; ');
}
