// Wraps the user's code so that its failures stay its own: each call has a deadline, and what it did can be undone.

import type { Context, Extension, HookName, Hooks, Tool } from '../../../plugin/index.ts';
import { isObject, type JsonObject, type MaybePromise, messageOf, unlessAborted, within } from '../../../util/index.ts';
import { Scope } from './scope.ts';
import { checkHooks, IS_ANSWER } from './shape.ts';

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

export function contained(extension: Extension, settings: JsonObject, run: Runner): Extension {
  /** By session, since each child loads its own. */
  const scopes = new Map<string, Scope>();
  const scopeOf = (context: Context): Scope => {
    const scope = scopes.get(context.sessionId);
    if (!scope) throw new Error('It is not active in this session.');
    return scope;
  };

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
      const given = await run(name, () => hook(event), scope);
      // As in `{ refuse: isBad && 'a reason' }`.
      const isSaid = ([key, value]: [string, unknown]): boolean => key !== 'refuse' || Boolean(value);
      const answer = isObject(given) ? Object.fromEntries(Object.entries(given).filter(isSaid)) : given;
      // A guard whose answer can't be understood must not let anything through.
      const isGuarding =
        isObject(answer) &&
        (name === 'beforeTool' ||
          (name === 'afterTool' && answer.replace !== undefined) ||
          (name === 'beforePrompt' && 'refuse' in answer));
      if (isGuarding && !IS_ANSWER[name](answer)) throw new Error(`Its answer to ${name} is malformed.`);
      if (!IS_ANSWER[name](answer)) return undefined;
      return name === 'beforeRun'
        ? { after: () => run('after', (answer as { after(): unknown }).after, scope) }
        : answer;
    };
  }

  return {
    name: extension.name,
    tools: extension.tools?.map(containTool),
    commands: extension.commands?.map((command) => ({
      ...command,
      run(args, context) {
        const scope = scopeOf(context);
        return run(`/${command.name}`, () => command.run(args, scope.context), scope, PATIENCE_WITH_WORK);
      },
    })),
    prompt:
      extension.prompt &&
      (async (context) => {
        const scope = scopeOf(context);
        const section = await run('prompt', () => extension.prompt?.(scope.context), scope);
        return typeof section === 'string' ? section : undefined;
      }),

    async load(context) {
      const scope = new Scope(context, { ...context.settings, ...settings });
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
        const loaded = await unlessAborted(loading, context.signal);
        hooks = isObject(loaded) ? loaded : {};
        checkHooks(hooks);
        scope.commit();
      } catch (error) {
        await close();
        throw error;
      }
      scopes.set(context.sessionId, scope);
      const wrapped = (Object.keys(IS_ANSWER) as HookName[]).flatMap((name) => {
        const hook = hooks[name];
        return typeof hook === 'function' ? [[name, containHook(name, hook.bind(hooks), scope)]] : [];
      });
      return { ...Object.fromEntries(wrapped), close };
    },
  };
}
