import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { hashOf } from '../core/hash.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import { OF_A_PROVIDER } from './merge.ts';
import type { Places } from './places.ts';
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

/** The guarded settings of a project, by file. Trust is given to exactly these, and lapses when they change. */
export type Guarded = Record<string, JsonObject>;

const trustPath = ({ state, root }: Places): string => join(state, 'trust', `${hashOf(root)}.json`);

function fingerprint(guarded: Guarded): string {
  const sorted = (_key: string, value: unknown): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return hashOf(JSON.stringify(guarded, sorted));
}

export function isTrusted(places: Places, guarded: Guarded): boolean {
  return readStored(trustPath(places))?.fingerprint === fingerprint(guarded);
}

export function recordTrust(places: Places, guarded: Guarded): void {
  writeStored(trustPath(places), { folder: places.root, fingerprint: fingerprint(guarded) });
}

export function forgetTrust(places: Places): void {
  rmSync(trustPath(places), { force: true });
}

/** Such as `env, permissions.allow in .claude/settings.json`. */
export function describeGuarded(guarded: Guarded): string {
  return Object.entries(guarded)
    .map(([file, values]) => `${Object.keys(values).join(', ')} in ${file}`)
    .join('; ');
}
