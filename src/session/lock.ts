import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { codeOf, UsageError } from '../core/errors.ts';
import { unlessAbsent } from '../host/files.ts';

/** Keeps a second writer away from a log. A dead owner's lock is taken over at once. Gives the way to release it. */
export function lockLog(logPath: string): () => void {
  const path = `${logPath}.lock`;
  for (let tookOver = false; ; tookOver = true) {
    try {
      writeFileSync(path, identityOf(process.pid) ?? String(process.pid), { flag: 'wx', mode: 0o600 });
      return () => rmSync(path, { force: true });
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
    const owner = unlessAbsent(() => readFileSync(path, 'utf8')) ?? '';
    const pid = Number.parseInt(owner, 10);
    if (tookOver || (pid > 0 && identityOf(pid) === owner)) {
      throw new UsageError(
        `That session is open in process ${pid}. Close it there, or add --fork-session to work on a copy.`,
      );
    }
    rmSync(path, { force: true });
  }
}

/** Names a living process. Where the system tells its start time, a reused id is not mistaken for it. */
function identityOf(pid: number): string | undefined {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return undefined;
  }
  const stat = unlessAbsent(() => readFileSync(`/proc/${pid}/stat`, 'latin1'));
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!fields) return String(pid);
  return fields[0] === 'Z' ? undefined : `${pid} ${fields[19]}`;
}
