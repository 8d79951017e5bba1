import type { ChildProcess, Confinement } from '../../core/host.ts';
import { displayPath, isWithin } from '../../core/paths.ts';
import { tailOf } from '../../core/text.ts';

// The sandbox makes no report of its own, so it is told by the errors that it causes.
const WRITE = /read-only file system|EROFS|Device or resource busy/i;
const READ = /permission denied|EACCES|operation not permitted/i;
const NETWORK =
  /network is unreachable|could not resolve|name resolution|EAI_AGAIN|ENOTFOUND|ENETUNREACH|ECONNREFUSED|connection refused|failed to connect|couldn't connect|fetch failed/i;
const PROXY = /tunnel failed|\b403\b/i;

/** What the model should know of the sandbox's part in a command's outcome. */
export function sandboxRemarks(
  output: string,
  hasFailed: boolean,
  child: ChildProcess,
  cwd: string,
  confinement?: Confinement,
): string[] {
  const { hidden = [], readable = [], writable = [], allowedDomains = [] } = confinement ?? {};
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
  const rules = [
    (shows(WRITE) || /: Read-only file system$/m.test(recent)) &&
      'writes go only to the project, the scratch folder and /tmp, and never to .git or settings',
    (shows(READ) || (hasFailed && recent.split('\n').some(missesHidden))) && 'credentials and denied files are hidden',
    isCutOff && `${network}, and each command has a localhost of its own`,
  ].filter(Boolean);
  const removed = child.takeRemoved?.().map((path) => displayPath(path, cwd)) ?? [];
  const facts = [
    ...rules,
    ...(removed.length > 0 ? [`protected paths can't be created, so ${removed.join(', ')} was removed`] : []),
  ];
  if (facts.length === 0) return [];
  return [
    `This ran in the sandbox, where ${facts.join('; ')}. If it must do that, ask with dangerouslyDisableSandbox.`,
  ];
}
