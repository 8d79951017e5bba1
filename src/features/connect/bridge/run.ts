import type { Context } from '../../../plugin/index.ts';
import { exec } from '../../../plugin/shell.ts';
import { oneLine } from '../../../util/index.ts';

const LIMIT_MS = 30_000;

export interface Ran {
  code: number | null;
  stdout: string;
  /** To throw, if it should not have ended so. */
  failure: Error;
}

/** Goes through the shell, since on Windows that is what can start a program installed by npm. */
export async function run(argv: string[], { local, setup }: Context): Promise<Ran> {
  const command = [(await local.machine()).shell, '-c', 'exec "$@"', 'harness', ...argv];
  const { code, stoppedBy, stdout, stderr } = await exec(local, command, { cwd: setup.home, timeoutMs: LIMIT_MS });
  const why = stoppedBy ? 'it took too long' : oneLine(stderr || stdout, 300) || `status ${code}`;
  return { code, stdout: stdout.trim(), failure: new Error(`${argv[0]} failed: ${why}`) };
}

export async function succeed(argv: string[], context: Context): Promise<string> {
  const { code, stdout, failure } = await run(argv, context);
  if (code !== 0) throw failure;
  return stdout;
}

export const isInstalled = async (program: string, context: Context): Promise<boolean> =>
  (await run(['sh', '-c', 'command -v "$0"', program], context)).code === 0;
