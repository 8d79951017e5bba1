// Wraps the user's code so that its failures stay its own: each call has a deadline, and what it did can be undone.

import type { Checkup, Context, Extension, HookName, Hooks, HookTypes, Tool } from '../../../plugin/index.ts';
import { isObject, type JsonObject, type MaybePromise, messageOf, unlessAborted, within } from '../../../util/index.ts';
import { Scope } from './scope.ts';
import { checkedAnswer, checkHooks, hooksIn } from './shape.ts';

/** Tools and commands are there to do work, and can be interrupted, so they get this many times as long. */
const PATIENCE_WITH_WORK = 20;
const CLOSE_LIMIT_MS = 3000;

/** Runs some of the extension's code, and rejects when that throws or is out of time. */
export type Runner = <T>(what: string, work: () => MaybePromise<T>, scope?: Scope, patience?: number) => Promise<T>;

export function runnerFor(limitMs: number, own: <T>(work: () => T) => T): Runner {
  return async (what, work, scope, patience = 1) => {
    const allowed = limitMs * patience;
    const result = own(async () => ({ value: await work() }));
    for (let left = allowed; left > 0; left = (scope?.waitedUntil ?? 0) + allowed - Date.now()) {
      const settled = await within(left, result);
      if (settled) return settled.value;
    }
    throw new Error(`${what} took over ${allowed / 1000}s.`);
  };
}

/** `end` takes back what its tools and commands did in sessions where `wakeOn` never had it load. */
export type Contained = Extension & { end(): Promise<unknown> };

export function contained(extension: Extension, settings: JsonObject, run: Runner): Contained {
  /** By session, since each child has its own. With `wakeOn`, a tool or a command may need one before `load` has run. */
  const scopes = new Map<string, Scope>();
  const newScope = (context: Context): Scope => {
    const scope = new Scope(context, { ...context.settings, ...settings });
    scopes.set(context.sessionId, scope);
    return scope;
  };
  const scopeOf = (context: Context): Scope => {
    const scope = scopes.get(context.sessionId) ?? (extension.wakeOn && newScope(context));
    if (!scope) throw new Error('It is not active in this session.');
    return scope;
  };

  const withSettings = (checkup: Checkup): Checkup => ({ ...checkup, settings: { ...checkup.settings, ...settings } });

  const containTool = (tool: Tool): Tool => ({
    ...tool,
    async prepare(input, context) {
      const scope = scopeOf(context);
      const scoped: Context = Object.create(scope.context, { isAside: { value: context.isAside } });
      const action = await run(tool.name, () => tool.prepare(input, scoped), scope);
      if (typeof action?.run !== 'function') throw new Error(`${tool.name}'s prepare must return { summary, run }.`);
      return { ...action, run: (options) => run(tool.name, () => action.run(options), scope, PATIENCE_WITH_WORK) };
    },
  });

  function containHook(name: HookName, hook: (event: unknown) => unknown, scope: Scope) {
    return async (event: unknown): Promise<unknown> => {
      const answer = checkedAnswer(name, await run(name, () => hook(event), scope));
      if (name !== 'beforeRun' || !answer) return answer;
      const running = answer as HookTypes['beforeRun'][1];
      return { ...running, after: () => run('after', running.after, scope) };
    };
  }

  return {
    ...extension,
    end: () => Promise.all([...scopes].map(([id, scope]) => !scope.hasLoaded && scopes.delete(id) && scope.end())),
    tools: extension.tools?.map(containTool),
    commands: extension.commands?.map((command) => ({
      ...command,
      isImmediateFor:
        command.isImmediateFor && ((args, context) => !!command.isImmediateFor?.(args, scopeOf(context).context)),
      run(args, context, argv) {
        const scope = scopeOf(context);
        return run(`/${command.name}`, () => command.run(args, scope.context, argv), scope, PATIENCE_WITH_WORK);
      },
    })),
    prompt:
      extension.prompt &&
      (async (context) => {
        const scope = scopeOf(context);
        const section = await run('prompt', () => extension.prompt?.(scope.context), scope);
        return typeof section === 'string' ? section : undefined;
      }),
    keyVariables: (all) => extension.keyVariables?.({ ...all, ...settings }) ?? [],
    inventory: async (context) => (await run('inventory', () => extension.inventory?.(scopeOf(context).context))) ?? [],
    needsTrust:
      extension.needsTrust &&
      (async (host, setup) => (await run('needsTrust', () => extension.needsTrust?.(host, setup))) ?? {}),
    discover: async (checkup) => (await run('discover', () => extension.discover?.(withSettings(checkup)))) ?? {},
    check: async (checkup) => (await run('check', () => extension.check?.(withSettings(checkup)))) ?? [],

    async load(context) {
      const scope = scopes.get(context.sessionId) ?? newScope(context);
      scope.hold();
      let hooks: JsonObject = {};
      const close = async (): Promise<void> => {
        const closing = run('close', () => (hooks as Hooks).close?.(undefined), scope);
        await within(CLOSE_LIMIT_MS, closing).catch((error: unknown) =>
          context.ui.warn(`Extension ${extension.name} failed: ${messageOf(error)}`),
        );
        scopes.delete(context.sessionId);
        await scope.end();
      };
      try {
        const loading = run('load', () => extension.load?.(scope.context), scope);
        // An interrupted activation is tried again, but a load that `wakeOn` put off gets only this one chance.
        const loaded = await (extension.wakeOn ? loading : unlessAborted(loading, context.signal));
        hooks = isObject(loaded) ? loaded : {};
        checkHooks(hooks);
        scope.commit();
      } catch (error) {
        await close();
        throw error;
      }
      const wrapped = hooksIn(hooks).map(([name, hook]) => [name, containHook(name, hook, scope)]);
      return { ...Object.fromEntries(wrapped), close };
    },
  };
}
