import { posix } from 'node:path';
import type { Footprint } from '../core/gate.ts';
import { hostPath } from '../core/paths.ts';
import type { Case } from './command-case.ts';
import type { Access } from './judge-path.ts';
import { wordsOf } from './shell/flags.ts';
import { changesOnlyTargets } from './shell/hazards.ts';
import { splitGit } from './shell/read-only-git.ts';
import { plain } from './shell/words.ts';
import { programOf } from './shell/wrappers.ts';
import type { SurveyedStep } from './survey.ts';

export const writesOf = ({ line }: Case): Access[] =>
  [...line.steps.flatMap(({ accesses }) => accesses), ...line.redirects].filter(({ kind }) => kind === 'write');

export async function footprintOf(it: Case): Promise<Footprint> {
  const { line, acting, policy } = it;
  const open = acting.filter(({ args }) => !changesOnlyTargets(args));
  // Writing changes what a link leads to, and removing takes the link itself.
  const bothEnds = async ({ path, realPath }: Access): Promise<string[]> =>
    path === realPath
      ? [path]
      : [realPath, posix.join(await policy.workspace.realPath(hostPath.dirname(path)), hostPath.basename(path))];
  return {
    targets: [...new Set((await Promise.all(writesOf(it).map(bothEnds))).flat())],
    isOpen: it.doubt !== undefined || open.length > 0,
    git: line.steps.flatMap(({ args, reading }) =>
      !reading && programOf(args) === 'git' ? splitGit(args.slice(1)).subcommand : [],
    ),
    scripts: open.flatMap(scriptsOf),
  };
}

/** Where the script of `./reset.sh` or `node reset.js` would be. */
function scriptsOf({ args, cwds }: SurveyedStep): string[] {
  const script = plain(args[0])?.includes('/') ? args : args.slice(1);
  const names = wordsOf(script)
    .slice(0, 2)
    .flatMap((arg) => plain(arg)?.match(/^[^\s\0]+$/) ?? []);
  return cwds.flatMap((cwd) => names.map((name) => hostPath.resolve(cwd, name)));
}
