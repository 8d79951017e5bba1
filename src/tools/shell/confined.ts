// Starts a process that runs the model's code, and tells of what the sandbox could not simply prevent.
import { oneAtATime } from '../../core/async.ts';
import { capture } from '../../core/capture.ts';
import type { Context } from '../../core/extension.ts';
import type { ChildProcess, Host, SpawnOptions } from '../../core/host.ts';
import { displayPath } from '../../core/paths.ts';

const POLL_MS = 500;
/** The lines that `git init`, `git remote add` and the like write. None of them names a program. */
const PLAIN_CONFIG =
  /^\s*(?:\[(?:core|user|extensions|(?:remote|branch) "[\w./-]+")\]|(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|objectformat|name|email|url|fetch|remote|merge) = .*)?$/;

export async function spawnConfined(options: SpawnOptions, context: Context): Promise<ChildProcess> {
  const nameOf = (path: string): string => displayPath(path, context.cwd);
  const tell = (text: string): void => {
    context.ui.warn(text);
    context.note('sandbox', text);
  };
  const { watchedRepositories = [], watchedPointers = [] } = options.confinement ?? {};
  const statuses = watchedPointers.length > 0 ? await context.workspace.inspect(watchedPointers) : [];
  const pointers = watchedPointers.filter((_path, at) => !statuses[at]);
  const child = await context.workspace.spawn({
    ...options,
    onLinkPutBack: (path, aside) =>
      tell(
        `The protected link ${nameOf(path)} was changed while a sandboxed command ran, and has been put back.${aside ? ` What took its place is now ${nameOf(aside)}.` : ''}`,
      ),
    onUnprotected: (path) =>
      tell(
        `A sandboxed command was stopped: ${nameOf(path)} was removed or replaced from outside, so it could no longer be kept from it. It can be started again.`,
      ),
  });
  const watched = [...watchedRepositories, ...pointers];
  if (watched.length === 0) return child;

  const inTurn = oneAtATime();
  const disarm = async (path: string): Promise<void> => {
    if (!(await couldRunCode(path, context.workspace))) return;
    const aside = `${path}.disarmed-${Math.random().toString(36).slice(2, 8)}`;
    await capture(context.workspace, { argv: ['mv', path, aside], cwd: '/' });
    tell(
      `${nameOf(path)} appeared while a sandboxed command ran, with hooks or settings that git would run. It is now ${nameOf(aside)}.`,
    );
  };
  const look = async (): Promise<void> => {
    if (!(await child.isAlive())) clearInterval(timer);
    await Promise.all(watched.map(disarm));
  };
  const check = (): Promise<void> => inTurn(look).catch(() => {});
  const timer = setInterval(check, POLL_MS).unref();
  return {
    ...child,
    exited: child.exited.then((exit) => check().then(() => exit)),
    stop: () => child.stop().then(check),
  };
}

/** Whether there is more at `path` than a plain `git init` makes, so that using git there could run a program. */
async function couldRunCode(path: string, host: Host): Promise<boolean> {
  const [own, config] = await host.inspect([path, `${path}/config`]);
  if (own?.kind !== 'folder') return own !== undefined;
  if (config && config.kind !== 'file') return true;
  const namesIn = async (folder: string): Promise<string[]> =>
    (await host.list(folder).catch(() => [])).map(({ name }) => name);
  const lines = config
    ? Buffer.from(await host.readFile(`${path}/config`))
        .toString()
        .split('\n')
    : [];
  return (
    !lines.every((line) => PLAIN_CONFIG.test(line)) ||
    (await namesIn(path)).some((name) => ['commondir', 'config.worktree', 'modules'].includes(name)) ||
    (await namesIn(`${path}/hooks`)).some((name) => !name.endsWith('.sample'))
  );
}
