import type { Context } from '../../../plugin/index.ts';
import { exec, npmCommand } from '../../../plugin/shell.ts';
import { oneLine, withoutPasswords } from '../../../util/index.ts';

const LIMIT_MS = 20 * 60_000;

/** Gives what it printed. Rejects with its complaint. */
export async function run(argv: string[], cwd: string, { local, signal }: Context, name = argv[0]): Promise<string> {
  // An audit would tell the registry the package's name. As a variable, this reaches every npm that is started below.
  const env = { npm_config_audit: 'false', npm_config_update_notifier: 'false', GIT_TERMINAL_PROMPT: '0' };
  const { code, stoppedBy, stdout, stderr } = await exec(local, argv, { cwd, env, timeoutMs: LIMIT_MS, signal });
  signal.throwIfAborted();
  if (code === 0) return stdout.trim();
  const complaint = withoutPasswords(stderr.replace(/^npm (?:error|ERR!) ?/gm, ''));
  throw new Error(`${name} failed: ${stoppedBy ? 'it took too long' : oneLine(complaint, 600) || `status ${code}`}`);
}

export const npm = (args: string[], cwd: string, context: Context): Promise<string> =>
  run([...npmCommand(), ...args, '--no-fund', '--loglevel=error'], cwd, context, 'npm');
