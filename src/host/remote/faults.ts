/** The connection ended before the answer came, so the request may or may not have been carried out. */
export class ConnectionLost extends Error {}

/** How utilities word the system's errors. The last is dash's own. */
const CODES: Record<string, string> = {
  'No such file or directory': 'ENOENT',
  'Permission denied': 'EACCES',
  'Operation not permitted': 'EPERM',
  'Not a directory': 'ENOTDIR',
  'Is a directory': 'EISDIR',
  'File exists': 'EEXIST',
  'File name too long': 'ENAMETOOLONG',
  'Read-only file system': 'EROFS',
  'No space left on device': 'ENOSPC',
  'Disk quota exceeded': 'EDQUOT',
  'Directory nonexistent': 'ENOENT',
};

/** An error like Node's own, from what the far side complained of. That may be a code alone. */
export function faultFrom(complaint: string, subject: string): Error {
  const last = complaint.trim().split('\n').at(-1)?.split(': ').at(-1) || 'it failed';
  const code = /^E[A-Z]+$/.test(last) ? last : Object.entries(CODES).find(([words]) => words === last)?.[1];
  return Object.assign(new Error(`${code ?? last}: ${subject}`), { code });
}
