import type { Context } from '../../../core/context.ts';
import { isObject } from '../../../util/index.ts';

type Variables = Readonly<Record<string, string | undefined>>;

function gather({ setup, settings }: Context): Variables {
  const added = Object.entries(isObject(settings.env) ? settings.env : {});
  return { ...(setup.remote ?? setup).env, ...Object.fromEntries(added.map(([name, value]) => [name, `${value}`])) };
}

/** The variables that harness was given on the project's machine. Providers' keys are still among them. */
export const launchEnvironment = (context: Context): Variables => context.once(gather);
