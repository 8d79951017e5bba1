import { messageOf } from '../../core/errors.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { didYouMean, oneLine } from '../../core/text.ts';
import { HOOK_EVENTS, type HookEvent, type HookFunction } from '../../core/user-hooks.ts';
import { EVENTS, FOREIGN_EVENTS, isAboutTools } from './events.ts';
import type { Source } from './sources.ts';

/** Seconds. */
const USUAL_TIMEOUTS = { command: 600, http: 600, mcp_tool: 600, function: 600, prompt: 30, agent: 60 };
const MAX_TIMEOUT = 86_400;

export type Action =
  | { type: 'command'; command: string; args?: string[] }
  | { type: 'http'; url: string; headers: Record<string, string>; allowedEnvVars: string[] }
  | { type: 'prompt' | 'agent'; prompt: string; model: 'main' | 'small' }
  | { type: 'mcp_tool'; name: string; input: JsonObject }
  | { type: 'function'; run: HookFunction };

export interface Hook {
  event: HookEvent;
  source: Source;
  matcher: string;
  matches(value: string): boolean;
  /** Its `if`. */
  condition?: { text: string; tool: string; specifier: string | undefined };
  action: Action;
  timeoutMs: number;
  isAsync: boolean;
  runsOnce: boolean;
  blocksOnFailure: boolean;
  statusMessage?: string;
  /** How it last went, for people. */
  lastRun?: string;
}

export interface Parsed {
  hooks: Hook[];
  /** `where` is such as `PreToolUse[0].hooks[1]`. A foreign one is right for Claude Code, so there is nothing to mend. */
  faults: { where: string; problem: string; isForeign?: boolean }[];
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

function parse(source: Source): Parsed {
  const { hooks, faults }: Parsed = { hooks: [], faults: [] };
  const attempt = (where: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      faults.push({ where: oneLine(where, 80), problem: oneLine(messageOf(error)) });
    }
  };
  const readGroup = (event: HookEvent, group: unknown, where: string): void => {
    if (!isObject(group) || !Array.isArray(group.hooks)) throw new Error('It needs a list named "hooks".');
    const matcher = optionalText(group, 'matcher')?.trim() || '*';
    const matches = EVENTS[event].matches ? compileMatcher(matcher) : () => true;
    for (const [at, entry] of group.hooks.entries()) {
      // A function has no fields, so its group holds them.
      const fields = typeof entry === 'function' ? { ...group, run: entry } : entry;
      attempt(`${where}.hooks[${at}]`, () =>
        hooks.push({ event, source, matcher, matches, ...handlerIn(fields, event) }),
      );
    }
  };

  if (!isObject(source.hooks))
    return { hooks, faults: [{ where: 'hooks', problem: 'It must be an object, by event.' }] };
  for (const [name, groups] of Object.entries(source.hooks)) {
    attempt(name, () => {
      if (FOREIGN_EVENTS.includes(name))
        return void faults.push({ where: name, problem: 'Only Claude Code has this event.', isForeign: true });
      const event = HOOK_EVENTS.find((each) => each === (name === 'Stop' && source.isChilds ? 'SubagentStop' : name));
      if (!event) throw new Error(`harness has no such event.${didYouMean(name, HOOK_EVENTS)}`);
      if (groups != null && !Array.isArray(groups)) throw new Error('It must be a list.');
      for (const [at, group] of (groups ?? []).entries())
        attempt(`${name}[${at}]`, () => readGroup(event, group, `${name}[${at}]`));
    });
  }
  return { hooks, faults };
}

function compileMatcher(matcher: string): Hook['matches'] {
  if (matcher === '*') return () => true;
  if (/^[\w\s|,-]+$/.test(matcher)) {
    const names = matcher.split(/[|,]/).map((name) => currentName(name.trim()));
    return (value) => names.includes(value);
  }
  const expression = new RegExp(matcher);
  return (value) => expression.test(value);
}

const currentName = (tool: string): string => (tool === 'Task' ? 'Agent' : tool);

function handlerIn(fields: unknown, event: HookEvent): Omit<Hook, 'event' | 'source' | 'matcher' | 'matches'> {
  if (!isObject(fields)) throw new Error('It must be an object.');
  const action = actionIn(fields);
  const timeout = fields.timeout ?? EVENTS[event].timeout ?? USUAL_TIMEOUTS[action.type];
  if (typeof timeout !== 'number' || !(timeout > 0)) throw new Error('"timeout" must be a number of seconds above 0.');
  const { onFailure = 'continue' } = fields;
  if (onFailure !== 'continue' && onFailure !== 'block') throw new Error('"onFailure" must be continue or block.');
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
  const [, tool, inside] = /^([\w*.:-]+)(?:\((.*)\))?$/s.exec(rule) ?? [];
  if (!tool) throw new Error('"if" must be one permission rule: Tool or Tool(specifier).');
  return {
    text: rule,
    tool: currentName(tool).toLowerCase(),
    specifier: inside && inside !== '*' ? inside : undefined,
  };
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
