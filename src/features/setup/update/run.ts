import type { Context } from '../../../plugin/index.ts';
import { npmCommand } from '../../../plugin/shell.ts';
import { oneLine, tailOf, withoutPasswords } from '../../../util/index.ts';

const LIMIT_MS = 20 * 60_000;
const MAX_CHARS = 16 * 1024;

/** Gives what it printed. Rejects with its complaint. */
export async function run(argv: string[], cwd: string, { local, signal }: Context, name = argv[0]): Promise<string> {
  const printed = { stdout: '', stderr: '' };
  const child = await local.spawn({
    argv,
    cwd,
    // An audit would tell the registry the package's name. As a variable, this reaches every npm that is started below.
    env: { npm_config_audit: 'false', npm_config_update_notifier: 'false', GIT_TERMINAL_PROMPT: '0' },
    timeoutMs: LIMIT_MS,
    signal,
    onOutput(chunk, stream) {
      printed[stream] = tailOf(printed[stream] + Buffer.from(chunk).toString(), MAX_CHARS);
    },
  });
  const { code, stoppedBy } = await child.exited;
  signal.throwIfAborted();
  if (code === 0) return printed.stdout.trim();
  const complaint = withoutPasswords(printed.stderr.replace(/^npm (?:error|ERR!) ?/gm, ''));
  throw new Error(`${name} failed: ${stoppedBy ? 'it took too long' : oneLine(complaint, 600) || `status ${code}`}`);
}

export const npm = (args: string[], cwd: string, context: Context): Promise<string> =>
  run([...npmCommand(), ...args, '--no-fund', '--loglevel=error'], cwd, context, 'npm');
