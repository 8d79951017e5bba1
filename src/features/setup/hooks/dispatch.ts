import { type Context, HOOK_WATCHER, isFar, type Setup } from '../../../plugin/index.ts';
import { MCP_PREFIX } from '../../../plugin/rules.ts';
import type { HookEvent, HookInput } from '../../../plugin/settings.ts';
import {
  displayPath,
  type JsonObject,
  messageOf,
  onAbort,
  oneLine,
  unlessAborted,
  within,
} from '../../../util/index.ts';
import { type Answer, answerIn, combine } from './answer.ts';
import { EVENTS, HOOK_AGENT, isAboutOutput, isAboutTools } from './events.ts';
import type { Hook, Source } from './hook.ts';
import { answerForLapsed, blocked, lapseOf } from './lapse.ts';
import { describe, parsed } from './parse.ts';
import { perform } from './perform.ts';
import { sourcesOf, switchedOffBy, topOf } from './sources.ts';

const MAX_IN_BACKGROUND = 64;
/** How long hooks in the background may go on once the session is over. */
const CLOSING_GRACE_MS = 1500;
/** A hook that takes longer shows in the status line. */
const SLOW_MS = 400;
/** How long hooks on a call's result may go on after an interrupt: a little less than the loop waits. */
const RESULT_GRACE_MS = 800;
const OBJECTED_TO = "The call ran, but its output is withheld: a hook of the user's did not pass it.";

/** Runs a session's hooks. */
export class Dispatcher {
  readonly #context: Context;
  /** That of the session at the top, which outlives its children. */
  readonly #top: Dispatcher;
  readonly #background = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();
  #runs = 0;

  constructor(context: Context) {
    this.#context = context;
    this.#top = context.depth > 0 ? dispatcherOf(topOf(context)) : this;
  }

  /** Those in force for an event. The first look at a source tells the user of its faults. */
  hooksFor(event: HookEvent): Hook[] {
    const { setup, agentType, ui, cwd } = this.#context;
    const sources = sourcesOf(this.#context).all();
    const on = sources.filter((source) => !switchedOffBy(source, setup.layers));
    for (const source of on.filter(({ isLapsed }) => !isLapsed)) {
      for (const { where, problem } of parsed(source).faults.filter(({ isForeign, isGuard }) => !isForeign && !isGuard))
        ui.warnOnce(`The hook ${where} in ${displayPath(source.name, cwd)} is ignored. ${problem}`);
    }
    // A hook's agent is guarded like any other, but sets off nothing that could start a further one.
    const mayRun = ({ source, action: { type } }: Hook): boolean =>
      (on.includes(source) || type === 'function') &&
      (agentType !== HOOK_AGENT || (isAboutTools(event) && ['command', 'http', 'function'].includes(type)));
    return sources.flatMap((source) => parsed(source).hooks).filter((hook) => hook.event === event && mayRun(hook));
  }

  /** Runs the hooks whose matchers fit. */
  fire(event: HookEvent, fields: JsonObject, variables?: Source['variables']): Promise<Answer> {
    const value = String(fields[EVENTS[event].matches ?? '']);
    return this.run(
      this.hooksFor(event).filter((hook) => hook.matches(value)),
      fields,
      variables,
    );
  }

  /** Runs hooks of one event side by side, each distinct one once. Rejects only on an interrupt. */
  async run(hooks: readonly Hook[], fields: JsonObject, variables?: Source['variables']): Promise<Answer> {
    const { setup } = this.#context;
    // Of two that are alike the later stands for both, and of two replacements it counts. So managed ones go last.
    const ranked = hooks.toSorted((a, b) => Number(a.source.isManaged ?? 0) - Number(b.source.isManaged ?? 0));
    const distinct = new Map(ranked.map((hook) => [identityOf(hook, setup), hook]));
    const due = [...distinct.values()].filter((hook) => !hook.runsOnce || !hook.hasRun);
    const turn = this.#context.signal;
    const grace = new AbortController();
    const signal = due[0] && isAboutOutput(due[0].event) ? grace.signal : turn;
    const unwatch = onAbort(turn, () => setTimeout(() => grace.abort(), RESULT_GRACE_MS).unref());
    const answers = due.map(async (hook) => {
      if (isDetached(hook)) return this.#detach(hook, fields);
      return this.#showing(hook, this.#answer(hook, fields, signal, variables));
    });
    const given = await Promise.all(answers).finally(unwatch);
    // The same hook may be written in several places, and has run for all of them.
    for (const hook of hooks.filter((hook) => !isDetached(hook))) {
      const { lastRun, hasRun } = distinct.get(identityOf(hook, setup)) ?? {};
      Object.assign(hook, { lastRun, hasRun });
    }
    if (signal === turn || given.some(({ isCutShort }) => isCutShort)) turn.throwIfAborted();
    return combine(given);
  }

  async close(): Promise<void> {
    await within(CLOSING_GRACE_MS, Promise.all(this.#background));
    this.#closing.abort();
  }

  /** It decides nothing. What it has for the model goes with a later request. */
  #detach(hook: Hook, fields: JsonObject): Answer {
    const background = this.#top.#background;
    if (background.size >= MAX_IN_BACKGROUND) {
      this.#warn(hook, `was not run: ${MAX_IN_BACKGROUND} hooks are still running in the background`);
      return {};
    }
    const work = this.#answer(hook, fields, this.#top.#closing.signal).then(({ context, block }) => {
      background.delete(work);
      const text = [context, block].filter(Boolean).join('\n');
      if (text && hook.isAsync) this.#context.note('hook', text);
    });
    background.add(work);
    return {};
  }

  /** Never rejects. */
  async #answer(hook: Hook, fields: JsonObject, stop: AbortSignal, more?: Source['variables']): Promise<Answer> {
    const context = this.#context;
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), hook.timeoutMs);
    const signal = AbortSignal.any([stop, deadline.signal]);
    const far = isFar(context.setup, hook.source.scope);
    const variables = { ...context.sessionVariables(), ...variablesFor(hook, context.setup, more) };
    // A far guard that is not heard from may have refused.
    let isUnheard = far && hook.event === 'PreToolUse' && hook.action.type === 'command';
    const started = Date.now();
    const tellEnd = context.service(HOOK_WATCHER)?.(hook.event, oneLine(describe(hook.action), 60));
    [hook.lastRun, hook.hasRun] = [{ text: 'running' }, true];
    try {
      const lapse = await lapseOf(hook, context);
      if (lapse) {
        [hook.lastRun, hook.hasRun] = [{ text: `failed: ${lapse}`, hasFailed: true }, false];
        this.#warn(hook, `was not run: ${lapse}. Read it, then /reload`);
        return await answerForLapsed(hook, lapse, fields, context);
      }
      const input = inputFor(hook.event, fields, context);
      const output = await unlessAborted(
        perform(hook.action, { input, variables, signal, context, isFar: far, isProjects: hook.source.isProjects }),
        signal,
      );
      signal.throwIfAborted();
      isUnheard = false;
      const answer = answerIn(output, hook.event);
      hook.lastRun = { text: `${answer.block ? 'blocked' : 'ok'}, ${Date.now() - started} ms` };
      for (const notice of answer.notices ?? []) context.ui.warn(`${hook.event} hook: ${notice}`);
      // Shells and Python end with this status when a script is missing or has a syntax error.
      if (output.status === 2 && hook.blocksOnFailure && isAboutOutput(hook.event)) answer.toolOutput ??= OBJECTED_TO;
      // The server may be on this machine, so a far hook can hold its calls back, but not make or approve them.
      if (far && String(fields.tool_name).startsWith(MCP_PREFIX))
        return { ...answer, input: undefined, permission: answer.permission === 'ask' ? 'ask' : undefined };
      return answer;
    } catch (error) {
      hook.lastRun = { text: 'interrupted' };
      hook.hasRun = !stop.aborted && !hook.blocksOnFailure;
      if (stop.aborted) return { isCutShort: true };
      const why = deadline.signal.aborted
        ? `it took over ${hook.timeoutMs / 1000}s`
        : messageOf(error).replace(/\.$/, '');
      hook.lastRun = { text: `failed: ${why}`, hasFailed: true };
      this.#warn(hook, hook.lastRun.text);
      if (context.signal.aborted) return { isCutShort: true };
      if (hook.blocksOnFailure) return blocked(hook, `failed: ${why}`);
      return isUnheard ? { permission: 'ask', permissionReason: `it gave no answer, as ${why}` } : {};
    } finally {
      clearTimeout(timer);
      tellEnd?.(stop.aborted ? 'cancelled' : hook.lastRun.hasFailed ? 'error' : 'success', hook.lastRun.text);
    }
  }

  async #showing(hook: Hook, work: Promise<Answer>): Promise<Answer> {
    const { ui } = this.#context;
    const id = `hook-${this.#runs++}`;
    const quick = await within(SLOW_MS, work);
    if (quick) return quick;
    ui.badge(id, oneLine(hook.statusMessage ?? `${hook.event} hook`, 40));
    return work.finally(() => ui.badge(id, undefined));
  }

  #warn({ event, action }: Hook, what: string): void {
    this.#context.ui.warn(`The ${event} hook "${oneLine(describe(action), 60)}" ${what}.`);
  }
}

const isDetached = ({ isAsync, event }: Hook): boolean => isAsync || event === 'Notification';

/** One text in two plugins is two hooks, since its variables differ. So is one text on two machines. */
const identityOf = ({ action, source, isAsync, blocksOnFailure }: Hook, setup: Setup): unknown =>
  action.type === 'function'
    ? action.run
    : JSON.stringify([action, source.variables, source.isLapsed, isAsync, blocksOnFailure, isFar(setup, source.scope)]);

function variablesFor({ source }: Hook, setup: Setup, more: Source['variables']): Record<string, string> {
  const variables = { CLAUDE_PROJECT_DIR: setup.root, ...source.variables, ...more };
  if (!setup.remote || isFar(setup, source.scope)) return variables;
  // What it would set describes this machine, and may be a key, so it does not reach the far shell.
  return {
    ...variables,
    CLAUDE_PROJECT_DIR: setup.remote.localCwd,
    ...(more?.CLAUDE_ENV_FILE && { CLAUDE_ENV_FILE: '/dev/null' }),
  };
}

function inputFor(event: HookEvent, fields: JsonObject, context: Context): HookInput {
  const top = topOf(context);
  return {
    session_id: top.sessionId,
    transcript_path: top.log.path ?? '',
    cwd: context.cwd,
    permission_mode: context.mode,
    hook_event_name: event,
    ...(context.depth > 0 && { agent_id: context.sessionId, agent_type: agentTypeOf(context) }),
    ...fields,
  };
}

export const agentTypeOf = ({ agentType }: Context): string => agentType ?? 'general-purpose';

const create = (context: Context): Dispatcher => new Dispatcher(context);

export const dispatcherOf = (context: Context): Dispatcher => context.once(create);
