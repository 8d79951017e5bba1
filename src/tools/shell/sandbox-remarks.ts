import type { ChildProcess } from '../../core/host.ts';
import { displayPath } from '../../core/paths.ts';
import { tailOf } from '../../core/text.ts';

/** The sandbox makes no report of its own, so it is told by the errors that it causes. */
const SIGNS: [sign: RegExp, rule: string][] = [
  [
    /read-only file system|EROFS|Device or resource busy/i,
    'writes go only to the project, the scratch folder and /tmp, and never to .git or settings',
  ],
  [/permission denied|EACCES|operation not permitted/i, 'credentials and denied files are hidden'],
  [
    /network is unreachable|could not resolve|name resolution|EAI_AGAIN|ENOTFOUND|ENETUNREACH|ECONNREFUSED|connection refused|failed to connect|couldn't connect|allowlist|fetch failed/i,
    'there is no network, and each command has a localhost of its own',
  ],
];

/** What the model should know of the sandbox's part in a command's outcome. */
export function sandboxRemarks(output: string, hasFailed: boolean, child: ChildProcess, cwd: string): string[] {
  const recent = tailOf(output, 64 * 1024);
  // Output that only mentions such an error is no sign, but a refused write often leaves the status at 0.
  const rules = SIGNS.flatMap(([sign, rule], at) =>
    (hasFailed || (at === 0 && /: Read-only file system$/m.test(recent))) && sign.test(recent) ? rule : [],
  );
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
