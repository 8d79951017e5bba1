// Finds programs on the workspace by looking at files. None of them is run.
import type { Host } from '../../../plugin/index.ts';
import { outputOf } from '../../../plugin/shell.ts';
import { isWithin } from '../../../util/index.ts';

const SHELL_TIMEOUT_MS = 10_000;

export const isFile = async (path: string, host: Host): Promise<boolean> =>
  (await host.stat(path).catch(() => undefined))?.kind === 'file';

/** The absolute folders of `path`, or else of the PATH that the host's shell has. */
export async function pathFolders(host: Host, path?: string): Promise<string[]> {
  const argv = [(await host.machine()).shell, '-c', 'printf %s "$PATH"'];
  const text = path ?? (await outputOf(host, argv, { cwd: '/', timeoutMs: SHELL_TIMEOUT_MS, isReadOnly: true })) ?? '';
  return text.split(':').filter((folder) => folder.startsWith('/'));
}

/** Whether one of `folders` supplies `program`, by holding it, a link to it or what it links to. */
export async function isSuppliedBy(folders: readonly string[], program: string, host: Host): Promise<boolean> {
  const paths = [program, await host.realPath(program)];
  return folders.some((folder) => paths.some((path) => isWithin(folder, path)));
}
