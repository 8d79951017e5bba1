import {
  type Context,
  type Plugin,
  pluginsOf,
  type ServiceKey,
  type SettingsLayer,
  type UserHooks,
} from '../../../plugin/index.ts';
import { sourceThatSets } from '../../../plugin/settings.ts';
import type { Hook, Source } from './hook.ts';

/** The session at the top, which speaks for its children. */
const TOP: ServiceKey<Context> = { name: 'hooks.top', isInherited: true };

export const topOf = (context: Context): Context => context.service(TOP) ?? context;

export const sourcesIn = (layers: readonly SettingsLayer[], plugins: readonly Plugin[] = []): Source[] => [
  ...layers.flatMap(({ source: name, scope, isManaged, lapsedHooks, values: { hooks } }) => [
    ...(hooks == null ? [] : [{ name, hooks, scope, isManaged, isProjects: scope === 'project' || scope === 'local' }]),
    ...(lapsedHooks ? [{ name, hooks: lapsedHooks, scope, isLapsed: true }] : []),
  ]),
  ...plugins.flatMap(({ name, hooks, variables, isManaged }) =>
    hooks.map((each) => ({ name: `plugin ${name}`, hooks: each, variables, isManaged })),
  ),
];

/** The setting that switches a source's hooks off, with its file. Only a managed file can do that to managed hooks. */
export function switchedOffBy(
  { isManaged }: Pick<Source, 'isManaged'>,
  layers: readonly SettingsLayer[],
): string | undefined {
  const last = layers.findLast(({ values }) => typeof values.disableAllHooks === 'boolean');
  if (last?.values.disableAllHooks && (last.isManaged || !isManaged)) return `disableAllHooks in ${last.source}`;
  const locking = !isManaged && sourceThatSets(layers, 'allowManagedHooksOnly');
  return locking ? `allowManagedHooksOnly in ${locking}` : undefined;
}

/** Where a session's hooks come from. A child has those of the session at the top, and its own. */
class Sources implements UserHooks {
  readonly #context: Context;
  readonly #added = new Map<string, Source>();
  readonly #earlier = new Map<string, Hook>();
  #configured: Source[] = [];

  constructor(context: Context) {
    this.#context = context;
    if (context.depth === 0) context.provide(TOP, context);
  }

  async read(): Promise<void> {
    if (this.#context.depth > 0) return;
    const sources = sourcesIn(this.#context.setup.layers, await pluginsOf(this.#context));
    this.#configured = sources.map((source) => ({ ...source, earlier: this.#earlier }));
  }

  add(name: string, hooks: unknown, variables?: Source['variables'], scope?: string): () => void {
    const source = { name, hooks, variables, scope, isChilds: this.#context.depth > 0 };
    this.#added.set(name, source);
    return () => void (this.#added.get(name) === source && this.#added.delete(name));
  }

  all(): Source[] {
    const top = topOf(this.#context);
    return [...(top === this.#context ? this.#configured : sourcesOf(top).all()), ...this.#added.values()];
  }
}

const create = (context: Context): Sources => new Sources(context);

export const sourcesOf = (context: Context): Sources => context.once(create);
