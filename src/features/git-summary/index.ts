import { capture } from '../../core/capture.ts';
import { type Context, defineExtension } from '../../core/extension.ts';
import { isLean } from '../../core/model.ts';
import { oneLine } from '../../core/text.ts';
import { shallowGitEnvironment } from '../../permissions/quiet-git.ts';

const MAX_CHANGES = 10;
/** The first request waits no longer than this for each answer from git. */
const TIMEOUT_MS = 1000;

/** Tells the model, once, how the repository stood when the session began. */
export const gitSummary = defineExtension({
  name: 'git-summary',
  load: (context) => ({
    async beforeTurn() {
      if (context.depth === 0 && !isLean(context.model) && !context.pinned('git'))
        context.pin('git', await describe(context));
    },
  }),
});

async function describe({ workspace, cwd, signal }: Context): Promise<string | undefined> {
  const above = cwd.split('/').map((_segment, at, segments) => `${segments.slice(0, at + 1).join('/')}/.git`);
  if (!(await workspace.inspect(above)).some(Boolean)) return undefined;
  const env = await shallowGitEnvironment(cwd, workspace);
  const git = (...args: string[]): Promise<string | undefined> =>
    capture(workspace, { argv: ['git', ...args], cwd, env, signal, timeoutMs: TIMEOUT_MS });
  const [status, log = ''] = await Promise.all([
    git('-c', 'core.quotePath=false', 'status', '--porcelain', '--branch', '--ignore-submodules=dirty'),
    git('log', '-3', '--no-color', '--format=%h %s'),
  ]);
  const [branch, ...changes] = status?.trimEnd().split('\n') ?? [];
  if (!branch) return undefined;
  const more = changes.length > MAX_CHANGES ? [`and ${changes.length - MAX_CHANGES} more`] : [];
  const commits = log
    .split('\n')
    .filter(Boolean)
    .map((line) => oneLine(line, 80));
  return [
    `When the session began, git was on ${branch.slice(3)}${changes.length > 0 ? ', with these changes:' : ', with no changes.'}`,
    ...changes.slice(0, MAX_CHANGES).map((line) => line.slice(0, 200)),
    ...more,
    ...(commits.length > 0 ? ['Latest commits:', ...commits] : []),
  ].join('\n');
}
