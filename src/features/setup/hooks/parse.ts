import { currentName, foreignTool } from '../../../plugin/index.ts';
import { RULE_FORM } from '../../../plugin/rules.ts';
import { HOOK_EVENTS, type HookEvent, type HookFunction, mentionsGuard } from '../../../plugin/settings.ts';
import { didYouMean, evidentlyMeant, isObject, type JsonObject, messageOf, oneLine } from '../../../util/index.ts';
import { EVENTS, FOREIGN_EVENTS, isAboutTools, isGuardEvent } from './events.ts';
import type { Action, Hook, Source } from './hook.ts';

/** Seconds. */
const USUAL_TIMEOUTS = { command: 600, http: 600, mcp_tool: 600, function: 600, prompt: 30, agent: 60 };
const MAX_TIMEOUT = 86_400;

export interface Fault {
  /** Such as `PreToolUse[0].hooks[1]`. */
  where: string;
  problem: string;
  /** The key or value that is at fault, by which its line can be found. */
  written?: unknown;
  /** It is right for Claude Code, so there is nothing to mend. */
  isForeign?: boolean;
  /** It was meant to keep something from happening, so nothing may go on without it. */
  isGuard?: boolean;
}

export interface Parsed {
  hooks: Hook[];
  faults: Fault[];
}

const known = new WeakMap<Source, Parsed>();

/** The hooks of a source that can run, and why the others can't. */
export function parsed(source: Source): Parsed {
  const result = known.get(source) ?? continued(parse(source), source);
  known.set(source, result);
  return result;
}

function continued({ hooks, faults }: Parsed, { name, earlier }: Source): Parsed {
  const kept = hooks.map((hook) => {
    if (!earlier || hook.action.type === 'function') return hook;
    const key = JSON.stringify([name, { ...hook, source: undefined }]);
    const same = Object.assign(earlier.get(key) ?? hook, { source: hook.source });
    earlier.set(key, same);
    return same;
  });
  return { hooks: kept, faults };
}

const FIELDS = 'matcher hooks type command args url prompt timeout async if onFailure'.split(' ');
/** Other agents' names for the events at which a guard runs. */
const LIKE_A_GUARD = /^(?:pre|before).*(?:tool|bash|shell|command|edit|write|prompt)/i;

function parse(source: Source): Parsed {
  const { hooks, faults }: Parsed = { hooks: [], faults: [] };
  const attempt = (where: string, written: unknown, isGuard: boolean, work: () => void): void => {
    try {
      work();
    } catch (error) {
      faults.push({
        where: oneLine(where, 80),
        problem: oneLine(messageOf(error)),
        written,
        isGuard: isGuard && !isBlank(written),
      });
    }
  };
  const readGroup = (event: HookEvent, written: unknown, where: string, isGuard: boolean): void => {
    const group = isGuard ? asMeantGroup(written) : written;
    if (!isObject(group) || !Array.isArray(group.hooks)) throw new Error('It needs a list named "hooks".');
    const matcher = optionalText(group, 'matcher')?.trim() || '*';
    const { matches, rule } = compileMatcher(EVENTS[event].matches ? matcher : '*', isGuard && isAboutTools(event));
    const inherited = { if: group.if ?? rule, onFailure: group.onFailure };
    for (const [at, entry] of group.hooks.entries()) {
      // A function has no fields, so its group holds them.
      const given = typeof entry === 'function' ? { ...group, run: entry } : entry;
      const fields = isGuard && isObject(given) ? { ...inherited, ...withFieldsMeant(given) } : given;
      attempt(`${where}.hooks[${at}]`, entry, isGuardEvent(event) || mustSucceed(fields), () =>
        hooks.push({ event, source, matcher, matches, ...handlerIn(fields, event) }),
      );
    }
  };

  if (!isObject(source.hooks)) {
    const isGuard = mentionsGuard(JSON.stringify(source.hooks) ?? '');
    return {
      hooks,
      faults: [{ where: 'hooks', problem: 'It must be an object, by event.', written: 'hooks', isGuard }],
    };
  }
  for (const [name, groups] of Object.entries(source.hooks)) {
    if (FOREIGN_EVENTS.includes(name)) {
      faults.push({ where: name, problem: 'Only Claude Code has this event.', isForeign: true });
      continue;
    }
    const event = eventNamed(name === 'Stop' && source.isChilds ? 'SubagentStop' : name);
    const guards = (value: unknown): boolean =>
      (event ? isGuardEvent(event) : LIKE_A_GUARD.test(name)) || mustSucceed(value);
    // `hooks` may have been written twice over, around the events.
    const holdsGuard =
      !isBlank(groups) && (guards(groups) || (name === 'hooks' && mentionsGuard(JSON.stringify(groups))));
    attempt(name, name, holdsGuard, () => {
      if (!event) throw new Error(`harness has no such event.${didYouMean(name, HOOK_EVENTS)}`);
      if (groups != null && !Array.isArray(groups) && !guards(groups)) throw new Error('It must be a list.');
      for (const [at, group] of [groups ?? []].flat().entries())
        attempt(`${name}[${at}]`, group, guards(group), () => readGroup(event, group, `${name}[${at}]`, guards(group)));
    });
  }
  return { hooks, faults };
}

/** A slip in the name is passed over for the events around a call or a prompt. */
function eventNamed(name: string): HookEvent | undefined {
  const forgiven = HOOK_EVENTS.filter((event) => isGuardEvent(event) || isAboutTools(event));
  const meant = /^[a-z]/i.test(name) ? evidentlyMeant(name.replace(/[\s_-]/g, ''), forgiven) : undefined;
  return HOOK_EVENTS.find((event) => event === (meant ?? name));
}

const mustSucceed = (written: unknown): boolean =>
  /"on.?failure":(?!"continue"|null|false)/i.test(JSON.stringify(written) ?? '');

/** It names nothing to run, so nothing is lost with it. */
function isBlank(written: unknown): boolean {
  if (typeof written !== 'object' || !written) return !written;
  return Object.entries(written).every(([key, value]) => key === 'matcher' || key === 'type' || isBlank(value));
}

const withFieldsMeant = (fields: JsonObject): JsonObject =>
  Object.fromEntries(
    Object.entries(fields).map(([key, value]) => {
      const meant = /^[a-z]/i.test(key) && evidentlyMeant(key.replace(/[_-]/g, ''), FIELDS);
      return [meant && !Object.hasOwn(fields, meant) ? meant : key, value];
    }),
  );

/** A guard may be written without the list around it, or as its command alone. */
function asMeantGroup(written: unknown): unknown {
  const group =
    typeof written === 'string' ? { hooks: written } : isObject(written) ? withFieldsMeant(written) : undefined;
  const hooks = [group?.hooks ?? group].flat().map((entry) => (typeof entry === 'string' ? { command: entry } : entry));
  return group && { ...group, hooks };
}

/** A guard's matcher is read widely: names in any case, a server for its tools, and a permission rule as an `if`. */
function compileMatcher(matcher: string, isWide: boolean): { matches: Hook['matches']; rule?: string } {
  if (matcher === '*') return { matches: () => true };
  if (/^[\w\s|,-]+$/.test(matcher)) {
    const names = matcher.split(/[|,]/).map((name) => currentName(name.trim()));
    const fitsWidely = (value: string): boolean =>
      names.some(
        (name) =>
          name.toLowerCase() === value.toLowerCase() ||
          foreignTool(name) === value ||
          (name.startsWith('mcp__') && value.startsWith(`${name}__`)),
      );
    return { matches: (value) => names.includes(value) || (isWide && fitsWidely(value)) };
  }
  const [, tool, inside = ''] = (isWide && /^(Bash|Read|Edit|Write|WebFetch)\((.*)\)$/s.exec(matcher)) || [];
  if (tool && inside !== '.*') {
    if (/\)\s*[|,]/.test(inside))
      throw new Error('A matcher names tools. Give each rule a hook of its own, under "if".');
    return { matches: (value) => value === tool, rule: matcher };
  }
  const expression = new RegExp(matcher);
  return { matches: (value) => expression.test(value) || (value === 'Agent' && expression.test('Task')) };
}

function handlerIn(fields: unknown, event: HookEvent): Omit<Hook, 'event' | 'source' | 'matcher' | 'matches'> {
  if (!isObject(fields)) throw new Error('It must be an object.');
  const action = actionIn(fields);
  const timeout = fields.timeout ?? EVENTS[event].timeout ?? USUAL_TIMEOUTS[action.type];
  if (typeof timeout !== 'number' || !(timeout > 0)) throw new Error('"timeout" must be a number of seconds above 0.');
  const { onFailure = 'continue' } = fields;
  if (onFailure !== 'continue' && onFailure !== 'block') throw new Error('"onFailure" must be continue or block.');
  if (onFailure === 'block' && fields.async === true)
    throw new Error('An "async" hook can block nothing. Remove that, or "onFailure".');
  return {
    action,
    condition: conditionIn(fields, event),
    timeoutMs: Math.ceil(Math.min(timeout, MAX_TIMEOUT) * 1000),
    isAsync: fields.async === true,
    runsOnce: fields.once === true,
    blocksOnFailure: onFailure === 'block',
    statusMessage: optionalText(fields, 'statusMessage'),
  };
}

function actionIn(fields: JsonObject): Action {
  if (typeof fields.run === 'function') return { type: 'function', run: fields.run as HookFunction };
  const { type = 'command' } = fields;
  switch (type) {
    case 'command':
      return { type, command: text(fields, 'command'), args: optionalTexts(fields, 'args') };
    case 'http': {
      const url = text(fields, 'url');
      if (!/^https?:/i.test(url) || !URL.canParse(url)) throw new Error('"url" must be an http or https address.');
      const headers = Object.entries(table(fields, 'headers')).map(([name, value]) => [name, String(value)]);
      const allowedEnvVars = optionalTexts(fields, 'allowedEnvVars') ?? [];
      return { type, url, headers: Object.fromEntries(headers), allowedEnvVars };
    }
    case 'prompt':
    case 'agent': {
      const isSmall = /haiku|small/.test(optionalText(fields, 'model') ?? 'small');
      return { type, prompt: text(fields, 'prompt'), model: isSmall ? 'small' : 'main' };
    }
    case 'mcp_tool': {
      const name = `mcp__${text(fields, 'server')}__${text(fields, 'tool')}`.replace(/[^\w-]/g, '_');
      return { type, name, input: table(fields, 'input') };
    }
    default:
      throw new Error('"type" must be command, http, prompt, agent or mcp_tool.');
  }
}

function conditionIn(fields: JsonObject, event: HookEvent): Hook['condition'] {
  const rule = optionalText(fields, 'if')?.trim();
  if (!rule) return undefined;
  if (!isAboutTools(event)) throw new Error(`"if" is about a tool call, and ${event} has none.`);
  if (!RULE_FORM.test(rule)) throw new Error('"if" must be one permission rule: Tool or Tool(specifier).');
  return rule;
}

function optionalText(fields: JsonObject, key: string): string | undefined {
  const value = fields[key] ?? undefined;
  if (value === undefined || typeof value === 'string') return value;
  throw new Error(`"${key}" must be a string.`);
}

function text(fields: JsonObject, key: string): string {
  const value = optionalText(fields, key);
  if (value?.trim()) return value;
  throw new Error(`"${key}" is missing.`);
}

function optionalTexts(fields: JsonObject, key: string): string[] | undefined {
  const value = fields[key] ?? undefined;
  if (value === undefined || (Array.isArray(value) && value.every((item) => typeof item === 'string'))) return value;
  throw new Error(`"${key}" must be a list of strings.`);
}

function table(fields: JsonObject, key: string): JsonObject {
  const value = fields[key] ?? {};
  if (isObject(value)) return value;
  throw new Error(`"${key}" must be an object.`);
}

/** What it does, for its user. An address is cut to its host, since the rest is often a key. */
export function describe(action: Action): string {
  if (action.type === 'command') return [action.command, ...(action.args ?? [])].join(' ');
  if (action.type === 'http') return `POST ${new URL(action.url).host}`;
  if (action.type === 'function') return `function ${action.run.name}`.trim();
  return action.type === 'mcp_tool' ? action.name : `${action.type}: ${action.prompt}`;
}
