import type { Confinement } from '../../core/confinement.ts';
import { displayPath, hostPath, isWithin } from '../../core/paths.ts';
import { listOf, tailOf } from '../../core/text.ts';

// The sandbox makes no report of its own, so it is told by the errors that it causes.
const WRITE = /read-only file system|EROFS|Device or resource busy/i;
/** A placeholder stands where a protected path could be made. */
const PLACEHOLDER = /\.(?:git|agents|claude|harness-code|vscode|mcp\.json)\b.*(?:File exists|Is a directory)/;
const READ = /permission denied|EACCES|operation not permitted/i;
const NETWORK =
  /network is unreachable|could not resolve|name resolution|EAI_AGAIN|ENOTFOUND|ENETUNREACH|ECONNREFUSED|connection refused|failed to connect|couldn't connect|fetch failed/i;
const PROXY = /tunnel failed|\b403\b/i;

/** What the model should know of the sandbox's part in a command's outcome. */
export function sandboxRemarks(output: string, hasFailed: boolean, confinement: Confinement, cwd: string): string[] {
  const { hidden, readable, writable, allowedDomains, unrecoverable = [] } = confinement;
  const recent = tailOf(output, 64 * 1024);
  // Output that only mentions such an error is no sign, but some refusals leave the status at 0.
  const shows = (sign: RegExp): boolean => hasFailed && sign.test(recent);
  // A hidden folder looks empty.
  const missesHidden = (line: string): boolean =>
    /no such file|ENOENT/i.test(line) &&
    hidden.some((path) => line.includes(`${path}/`)) &&
    ![...readable, ...writable].some((path) => line.includes(path) && hidden.some((above) => isWithin(above, path)));
  const isCutOff =
    shows(NETWORK) || (allowedDomains.length > 0 && shows(PROXY)) || /blocked by network allowlist/i.test(recent);
  const network =
    allowedDomains.length > 0
      ? `only ${allowedDomains.join(', ')} can be reached, through $HTTPS_PROXY`
      : 'there is no network';
  const isWriteStopped = shows(WRITE) || /: Read-only file system$|EROFS:|EBUSY:/m.test(recent);
  const kept = unrecoverable.filter((path) => recent.includes(hostPath.basename(path)));
  const facts = [
    isWriteStopped &&
      kept.length > 0 &&
      `${listOf(kept.map((path) => displayPath(path, cwd)))} can't be changed or moved, since /undo could not bring it back (the user can list it in checkpoints.exclude, or raise checkpoints.maxStoreMB)`,
    (isWriteStopped || shows(PLACEHOLDER)) &&
      kept.length === 0 &&
      'writes go only to the project, the scratch folder and /tmp, and never to .git, settings or denied paths',
    (shows(READ) || (hasFailed && recent.split('\n').some(missesHidden))) && 'credentials and denied files are hidden',
    isCutOff && `${network}, and each command has a localhost of its own`,
  ].filter(Boolean);
  if (facts.length === 0) return [];
  return [
    `This ran in the sandbox, where ${facts.join('; ')}. If it must do that, ask with dangerouslyDisableSandbox.`,
  ];
}
