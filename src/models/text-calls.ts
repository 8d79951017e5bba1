// Reads calls that a model wrote as text. Pure: `text-call-model.ts` applies it to a model's replies.

import type { CallPart } from '../core/messages.ts';
import type { ToolDeclaration } from '../core/model.ts';
import { isObject, type JsonObject, own, tryParseJson } from '../util/index.ts';

export const CALL_MARKERS = ['<tool_call>', '<function=', '[TOOL_CALLS]'];

const NOT_JSON =
  'Not run: the call was not valid JSON with a "name" and an object of "arguments". Send it again, with quotes, backslashes and line breaks inside strings escaped.';
const NOT_CLOSED = 'Not run: the call was not complete. Send it again, and close every <parameter> and the <function>.';
const CUT = 'Not run: the call was cut off by the output limit. Send the work in smaller pieces.';
const SCATTERED = 'Not run: there was text between the calls. Send them again, together at the end of the reply.';

export interface TextCalls {
  /** What came before the calls. */
  prose: string;
  /** The calls that were found, with no ids yet. `replay.written` holds the text as the model wrote it. */
  calls: CallPart[];
}

type Tools = readonly ToolDeclaration[];

/** Calls that were read, and where their text ends. */
interface Reading {
  calls: CallPart[];
  end: number;
}

/**
 * The calls that end `text`. Markup that is quoted, or that prose follows, is an example and stays text. A call that
 * can't be read exactly is never repaired: it comes back with a fault. `wasCut` says that the output limit was reached.
 */
export function findTextCalls(text: string, tools: Tools, wasCut = false): TextCalls | undefined {
  const body = unfenced(text);
  const bare = readBareCall(body, tools);
  const isAllMarkup = CALL_MARKERS.some((marker) => body.startsWith(marker));
  const found = bare ? { prose: '', calls: [bare] } : findMarkedCalls(isAllMarkup ? body : text, tools);
  const last = found?.calls.at(-1);
  if (wasCut && last?.fault) last.fault = CUT;
  return found;
}

/** Like `findTextCalls`, without JSON that has no markup around it. */
export function findMarkedCalls(text: string, tools: Tools): TextCalls | undefined {
  let hasEarlierCall = false;
  // A fence, a block quote, indented code, backticks, or a marker.
  const tokens =
    /^[ \t]*(`{3,}(?!.*`)|~{3,})|^[ \t]*>.*|(?<=\n\n)(?: {4}.*\n?)+|(`+)|<tool_call>|<function=|\[TOOL_CALLS\]/gm;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    const [word, fence, ticks] = token;
    if (fence) tokens.lastIndex = endOfFence(text, tokens.lastIndex, fence);
    else if (ticks) tokens.lastIndex = endOfSpan(text, tokens.lastIndex, ticks);
    if (!CALL_MARKERS.includes(word)) continue;
    const { calls, end } = readRun(text, token.index, tools);
    if (calls.length === 0) continue;
    if (end === text.length) {
      const prose = text.slice(0, token.index).trimEnd();
      return { prose, calls: hasEarlierCall ? calls.map((call) => ({ ...call, fault: SCATTERED })) : calls };
    }
    // Running only the later ones would leave the model believing that all had run.
    hasEarlierCall = true;
    tokens.lastIndex = end;
  }
  return undefined;
}

/** The inside of a reply that is one code block and nothing else; otherwise the reply. */
function unfenced(text: string): string {
  const trimmed = text.trim();
  const inside = /^```(?:json|xml|tool_call|tool_code)?[ \t]*\r?\n(.*)```$/s.exec(trimmed)?.[1];
  return inside === undefined || /^[ \t]*```/m.test(inside) ? trimmed : inside.trim();
}

function endOfFence(text: string, from: number, fence: string): number {
  const closing = new RegExp(`\\n[ \\t]*${fence}+[ \\t]*$`, 'gm');
  closing.lastIndex = from;
  return closing.test(text) ? closing.lastIndex : text.length;
}

/** A backtick that is not closed in its paragraph still quotes the rest of its line. */
function endOfSpan(text: string, from: number, ticks: string): number {
  const stop = (needle: string): number => (text.includes(needle, from) ? text.indexOf(needle, from) : text.length);
  return stop(ticks) < stop('\n\n') ? stop(ticks) + ticks.length : stop('\n');
}

/** Where `pattern`, which is sticky, ends when it matches at `at`; otherwise `at`. */
function past(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}

function readRun(text: string, start: number, tools: Tools): Reading {
  const calls: CallPart[] = [];
  let end = start;
  for (let next = readMarked(text, end, tools); next; next = readMarked(text, end, tools)) {
    const written = text.slice(end, next.end);
    calls.push(...next.calls.map((call, at) => ({ ...call, replay: { written: at === 0 ? written : '' } })));
    end = past(/\s*/y, text, next.end);
  }
  return { calls, end };
}

function readMarked(text: string, start: number, tools: Tools): Reading | undefined {
  if (text.startsWith('[TOOL_CALLS]', start)) return readMistral(text, past(/\[TOOL_CALLS\]\s*/y, text, start));
  const at = past(/<tool_call>\s*/y, text, start);
  const isJson = at > start && /[{[]/.test(text.charAt(at));
  const reading = isJson ? readJson(text, at, callsIn) : readFunction(text, at, tools);
  // Servers drop one tag or the other, where it is a special token.
  return reading && { ...reading, end: past(/\s*<\/tool_call>/y, text, reading.end) };
}

/** A list of calls, or in the newer form `name[ARGS]{…}`. */
function readMistral(text: string, at: number): Reading | undefined {
  if (/[{[]/.test(text.charAt(at))) return readJson(text, at, callsIn);
  const head = /([\w.-]+)(?:\[CALL_ID\]\w+)?(?:\[ARGS\]\s*|(?=\{))/y;
  head.lastIndex = at;
  const name = head.exec(text)?.[1];
  return name ? readJson(text, head.lastIndex, (input) => callsIn({ name, arguments: input }), name) : undefined;
}

function readJson(
  text: string,
  start: number,
  toCalls: (value: unknown) => CallPart[] | undefined,
  name = nameIn(text.slice(start, start + 200)),
): Reading {
  const end = endOfJson(text, start);
  const calls = toCalls(tryParseJson(text.slice(start, end)));
  const hasStrayBracket = past(/\s*[}\]]/y, text, end) > end;
  if (calls && !hasStrayBracket) return { calls, end };
  const close = text.indexOf('</tool_call>', start);
  return { calls: [faulty(name, NOT_JSON)], end: close === -1 ? text.length : close };
}

/** Where the brackets that open at `start` are balanced. A string may hold anything, closing tags included. */
function endOfJson(text: string, start: number): number {
  let depth = 0;
  let isInString = false;
  for (let at = start; at < text.length; at += 1) {
    const char = text[at];
    if (char === '"') isInString = !isInString;
    else if (isInString) at += Number(char === '\\');
    else if (char === '{' || char === '[') depth += 1;
    else if ((char === '}' || char === ']') && --depth === 0) return at + 1;
  }
  return text.length;
}

function callsIn(value: unknown): CallPart[] | undefined {
  const calls = [value].flat().map(callIn);
  return calls.length > 0 && calls.every((call) => call !== undefined) ? calls : undefined;
}

function callIn(value: unknown): CallPart | undefined {
  if (!isObject(value)) return undefined;
  const {
    name,
    arguments: given,
    parameters,
    type: _,
    id: __,
    ...rest
  } = isObject(value.function) ? value.function : value;
  const stated = given ?? parameters;
  const input = typeof stated === 'string' ? tryParseJson(stated) : (stated ?? {});
  const isExact = typeof name === 'string' && isObject(input) && Object.keys(rest).length === 0;
  return isExact ? { type: 'call', id: '', name, input } : undefined;
}

/** With no markup, only the name of an offered tool, and arguments, tell a call from an answer in JSON. */
function readBareCall(body: string, tools: Tools): CallPart | undefined {
  if (!body.startsWith('{') || !body.endsWith('}') || !/"(?:arguments|parameters)"\s*:/.test(body)) return undefined;
  const value = tryParseJson(body);
  const isFollowedByProse = /\p{L}/u.test(body.charAt(past(/\s*/y, body, endOfJson(body, 0))));
  const call = value === undefined && !isFollowedByProse ? faulty(nameIn(body), NOT_JSON) : callIn(value);
  return call && tools.some(({ name }) => name === call.name) ? { ...call, replay: { written: body } } : undefined;
}

/** Qwen's `<function=name><parameter=key>value</parameter></function>`, or Llama's with JSON inside. */
function readFunction(text: string, start: number, tools: Tools): Reading | undefined {
  const head = /<function=([\w.-]+)>\s*(?=[<{]|$)/y;
  head.lastIndex = start;
  const name = head.exec(text)?.[1];
  if (!name) return undefined;
  let at = head.lastIndex;
  if (text[at] === '{') {
    const reading = readJson(text, at, (input) => callsIn({ name, arguments: input }), name);
    return { ...reading, end: past(/\s*<\/function>/y, text, reading.end) };
  }
  const properties = tools.find((tool) => tool.name === name)?.inputSchema.properties;
  const entries: [string, unknown][] = [];
  const parameter = /<parameter=([\w.-]+)>\n?(.*?)\n?<\/parameter>\s*(?=<parameter=|<\/function>)/sy;
  for (;;) {
    parameter.lastIndex = at;
    const [, key, value = ''] = parameter.exec(text) ?? [];
    // A parameter that was left open has swallowed the next.
    if (!key || /^<parameter=/m.test(value)) break;
    entries.push([key, typed(value, own(properties, key))]);
    at = parameter.lastIndex;
  }
  const close = text.indexOf('</function>', at);
  const input: JsonObject = Object.fromEntries(entries);
  return {
    calls: [close === at ? { type: 'call', id: '', name, input } : faulty(name, NOT_CLOSED)],
    end: close === -1 ? text.length : close + '</function>'.length,
  };
}

/** The markup has only text, so the schema says which values are JSON. Templates write booleans as Python does. */
function typed(value: string, schema: unknown): unknown {
  const types = isObject(schema) ? [schema.type ?? 'string'].flat() : ['string'];
  if (types.includes('string')) return value;
  return tryParseJson(types.includes('boolean') ? value.toLowerCase() : value) ?? value;
}

/** The tool that the start of a call names, however broken the rest is. */
export const nameIn = (text: string): string | undefined =>
  /(?:["']name["']\s*:\s*["']|<function=|\[TOOL_CALLS\])([\w-]{1,64})["'>[{]/.exec(text)?.[1];

const faulty = (name: string | undefined, fault: string): CallPart => ({
  type: 'call',
  id: '',
  name: name ?? 'unnamed',
  input: {},
  fault,
});
