// Restrictions whose keys are misspelt, misplaced or given twice. As plain JSON they would restrict nothing.
import { evidentlyMeant, isObject, type JsonObject, pick, UsageError } from '../util/index.ts';
import { placeOf, repeatsIn, type SettingsText } from './file.ts';
import { GUARD_EVENTS } from './hook-events.ts';
import { mergeLayers } from './merge.ts';

const MAX_WARNINGS = 20;

/** The objects that restrictions are looked for in, besides the whole. */
const SECTIONS = ['permissions', 'sandbox', 'filesystem', 'network'];

interface Restriction {
  /** Where it belongs. */
  path: string[];
  /** What it may be called, in lower case. */
  names: string[];
  /** Where those names mean it. `''` is the top. By default, everywhere. */
  sections?: string[];
  restricts(value: unknown): boolean;
}

const isList = (value: unknown): boolean => Array.isArray(value) && value.length > 0;
/** Whether a switch is on. A word that is not understood counts as on, since these switches restrict. */
export const isOn = (value: unknown): boolean =>
  typeof value === 'string' ? !/^(?:|0|false|enabled?|allow|no|off)$/i.test(value) : Boolean(value);
/** Whether a switch is given, and off. */
export const isOff = (value: unknown): boolean => value === false || value === 'false';

function restriction(
  dotted: string,
  restricts: Restriction['restricts'],
  sections?: string[],
  aliases = '',
): Restriction {
  const path = dotted.split('.');
  return { path, restricts, sections, names: `${path.at(-1)} ${aliases}`.trim().toLowerCase().split(' ') };
}

const RULES = ['', 'permissions'];
const isRules = (value: unknown): boolean => isList(value) || (typeof value === 'string' && value !== '');
const DENY_ALIASES =
  'denied denyList denyRules deniedTools disallow disallowed disallowedTools block blocked forbidden';

const RESTRICTIONS: Restriction[] = [
  restriction('permissions.deny', isRules, RULES, DENY_ALIASES),
  restriction('permissions.ask', isRules, RULES, 'askList askRules'),
  restriction('permissions.disableBypassPermissionsMode', isOn, undefined, 'disableBypassPermissions'),
  restriction('permissions.disableAutoMode', isOn),
  restriction('permissions.blockReadsOutsideWorkingDirectories', isOn),
  restriction('sandbox.enabled', (value) => value === true, ['sandbox']),
  restriction('sandbox.mode', (value) => value === 'always', ['sandbox']),
  restriction('sandbox.failIfUnavailable', (value) => value === true),
  restriction('sandbox.allowUnsandboxedCommands', (value) => value === false),
  restriction('sandbox.autoAllowBashIfSandboxed', (value) => value === false),
  restriction('sandbox.filesystem.denyRead', isRules),
  restriction('sandbox.filesystem.denyWrite', isRules),
  restriction('sandbox.network.deniedDomains', isRules, undefined, 'denyDomains blockedDomains'),
  restriction('deniedMcpServers', isList),
  restriction('disabledMcpjsonServers', isList),
  restriction('deniedModels', isList),
  restriction('disableSkillShellExecution', (value) => value === true),
  restriction('hooks', isObject, RULES),
  ...[...GUARD_EVENTS, 'PostToolUse', 'PostToolUseFailure'].map((event) =>
    restriction(`hooks.${event}`, isList, RULES),
  ),
];

/** Other places where these are right. */
const ALSO_RIGHT = ['disableAutoMode', 'sandbox.deniedDomains'];

interface Found {
  written: string;
  meant: string[];
  value: unknown;
}

const nested = (path: readonly (string | number)[], value: unknown): JsonObject =>
  path.reduceRight((inner, key) => ({ [key]: inner }), value) as JsonObject;

/** Lists the restrictions in `node` under `found`, and gives `node` without those that are out of place. */
function takeRestrictions(node: JsonObject, found: Found[], above: string[] = [], section = ''): JsonObject {
  const kept = Object.entries(node).flatMap(([key, value]): [string, unknown][] => {
    // Such as `_deny` or `// deny`, by which JSON is commented out.
    if (!/^\s*[a-z]/i.test(key)) return [[key, value]];
    const written = [...above, key].join('.');
    const count = found.length;
    if (key.includes('.')) {
      takeRestrictions(nested(key.split('.'), value), found, ['', ...above], section);
      for (const one of found.slice(count)) one.written = `"${written}"`;
      return found.length > count ? [] : [[key, value]];
    }
    const name = key.replace(/[\s_-]/g, '');
    const meant = RESTRICTIONS.find(
      ({ names, sections, restricts }) =>
        (sections?.includes(section) ?? true) && restricts(value) && evidentlyMeant(name, names),
    )?.path;
    if (meant) {
      found.push({ written, meant, value });
      return written === meant.join('.') ? [[key, value]] : [];
    }
    const inner = isObject(value) && evidentlyMeant(name, SECTIONS);
    if (!inner) return [[key, value]];
    const rest = takeRestrictions(value, found, [...above, key], inner);
    return found.length > count && Object.keys(rest).length === 0 ? [] : [[key, rest]];
  });
  return Object.fromEntries(kept);
}

export interface MendOptions {
  warn?(message: string): void;
  /** Keys at the top that have a meaning of their own, and are left alone. */
  declared?: readonly string[];
}

/** The file, with each restriction where it was evidently meant to be. Rejects, naming the place, where that is not evident. */
export async function mended(
  file: SettingsText,
  { warn = () => {}, declared = [] }: MendOptions = {},
): Promise<SettingsText> {
  const { source } = file;
  const found: Found[] = [];
  const isLeftAlone = (key: string): boolean => declared.includes(key);
  const sifted = takeRestrictions(
    pick(file.values, (key) => !isLeftAlone(key)),
    found,
  );
  const rest = { ...sifted, ...pick(file.values, isLeftAlone) };
  const strays = found.filter(({ written, meant }) => written !== meant.join('.'));
  const warnings = strays
    .filter(({ written }) => !ALSO_RIGHT.includes(written))
    .map(({ written, meant }) => `${source}: "${written.replaceAll('"', '')}" is read as "${meant.join('.')}".`);

  const dropped: Found[] = [];
  for (const { path, line, dropped: value } of await repeatsIn(file)) {
    const place = `${source}:${line}: "${path.join('.')}" is given twice`;
    const isInList = path.some((key) => typeof key === 'number');
    const isInGuard =
      path[0] === 'hooks' && (GUARD_EVENTS.some((event) => event === path[1]) || file.text.includes('"onFailure"'));
    if (isInList && isInGuard) throw new UsageError(`${place} in a guard. Keep one, or write two hooks.`);
    const count = dropped.length;
    if (!isInList) takeRestrictions(nested(path, value), dropped);
    warnings.push(
      `${place}, and only the last counts${dropped.length > count ? ', but for the restrictions and hooks of both' : ''}.`,
    );
  }
  for (const warning of warnings.slice(0, MAX_WARNINGS)) warn(warning);

  await assertNoStrayRules(file, sifted.permissions);
  const added = [...dropped, ...strays].map(({ meant, value }) => {
    const isOneOfList = typeof value === 'string' && /^(?:den|ask)/.test(meant.at(-1) ?? '');
    return nested(meant, isOneOfList ? [value] : value);
  });
  return { ...file, values: added.length > 0 ? mergeLayers([rest, ...added]) : rest };
}

/** Rules in a list of some other name, such as `never`, may be meant to stop things or to allow them. */
async function assertNoStrayRules(file: SettingsText, permissions: unknown): Promise<void> {
  for (const [key, value] of Object.entries(isObject(permissions) ? permissions : {})) {
    const isKnown =
      /^(?:deny|ask)$|^[^a-z]|allow|approve|director|comment|note/i.test(key) || evidentlyMeant(key, ['allow']);
    if (
      !isKnown &&
      Array.isArray(value) &&
      value.some((item) => /^(?:[A-Z]\w+(?:\(.*\))?|mcp__.+)$/s.test(typeof item === 'string' ? item : ''))
    )
      throw new UsageError(
        `${await placeOf(file, ['permissions', key])} is not a setting. Put its rules under "deny", "ask" or "allow".`,
      );
  }
}
