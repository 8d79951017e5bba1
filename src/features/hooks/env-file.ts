import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { capture } from '../../core/capture.ts';
import type { Context } from '../../core/extension.ts';
import type { Host } from '../../core/host.ts';
import { onWorkspace } from '../../core/remote.ts';
import { SHELL_VARIABLES } from '../../core/user-hooks.ts';

const READING_LIMIT_MS = 30_000;
/** Prints the environment before and after the file has run, with an empty entry between. */
const READER = `env -0; printf '\\0'; set -a; . "$0" >/dev/null; env -0`;

/**
 * Gives hooks a `CLAUDE_ENV_FILE`, and the agent's shell the variables that it then sets. The file lies where no
 * confined command can write, and only its variables are taken, so it can't change what a command means to the gate.
 */
export async function withEnvFile<T>(
  context: Context,
  run: (variables: Record<string, string>) => Promise<T>,
): Promise<T> {
  const host = context.setup.remote ? context.workspace : context.local;
  const path = join(onWorkspace(context.setup).state, 'hook-env', `${randomUUID()}.sh`);
  await host.writeQuickly(path, new Uint8Array());
  try {
    const result = await run({ CLAUDE_ENV_FILE: path });
    if ((await host.stat(path))?.size)
      context.provide(SHELL_VARIABLES, {
        ...context.service(SHELL_VARIABLES),
        ...(await variablesSetBy(path, host, context)),
      });
    return result;
  } finally {
    await host.remove(path);
  }
}

async function variablesSetBy(path: string, host: Host, { cwd, signal, ui }: Context): Promise<Record<string, string>> {
  const { shell } = await host.machine();
  const output = await capture(host, { argv: [shell, '-c', READER, path], cwd, signal, timeoutMs: READING_LIMIT_MS });
  const [before = [], after = []] = output?.split('\0\0').map((listing) => listing.split('\0')) ?? [];
  if (after.length < 2) ui.warn('What a SessionStart hook wrote to CLAUDE_ENV_FILE could not be run, and is ignored.');
  const changed = after.filter((entry) => !before.includes(entry));
  return Object.fromEntries(changed.flatMap((entry) => (/^\w+=/.test(entry) ? [entry.split(/=(.*)/s, 2)] : [])));
}
