// A process together with its descendants, from /proc.
import { readdirSync, readFileSync } from 'node:fs';

/** Any process may end between two looks at it. */
function unlessGone(look) {
  try {
    return look();
  } catch (error) {
    if (error.code !== 'ENOENT' && error.code !== 'ESRCH') throw error;
  }
}

function familyOf(pid) {
  const processes = readdirSync('/proc').flatMap((name) => {
    const status = /^\d+$/.test(name) && unlessGone(() => readFileSync(`/proc/${name}/status`, 'latin1'));
    const field = (key) => Number(new RegExp(`^${key}:\\s+(\\d+)`, 'm').exec(status)?.[1] ?? 0);
    return status ? { pid: Number(name), parent: field('PPid'), residentKB: field('VmRSS') } : [];
  });
  const family = processes.filter((each) => each.pid === pid);
  for (const member of family) family.push(...processes.filter(({ parent }) => parent === member.pid));
  return family;
}

export const residentMB = (pid) => familyOf(pid).reduce((sum, { residentKB }) => sum + residentKB, 0) / 1024;

export function endFamily(pid) {
  for (const member of familyOf(pid)) unlessGone(() => process.kill(member.pid, 'SIGKILL'));
}
