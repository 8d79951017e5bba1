import type { Footprint } from '../../core/gate.ts';
import { bothEnds } from '../../host/links.ts';
import { hostPath } from '../../util/index.ts';
import type { Access } from '../judge/path.ts';
import { wordsOf } from '../shell/flags.ts';
import { changesOnlyTargets } from '../shell/hazards.ts';
import { splitGit } from '../shell/read-only-git.ts';
import { plain } from '../shell/words.ts';
import { programOf } from '../shell/wrappers.ts';
import type { CommandFacts } from './facts.ts';
import type { SurveyedStep } from './survey.ts';
import { accessesOf } from './survey.ts';

export const writesOf = ({ line }: CommandFacts): Access[] => accessesOf(line).filter(({ kind }) => kind === 'write');

export async function footprintOf(facts: CommandFacts): Promise<Footprint> {
  const { line, acting, policy } = facts;
  const open = acting.filter(({ args }) => !changesOnlyTargets(args));
  const idle = await foldersOnlyPassedThrough(facts);
  const writes = writesOf(facts).filter((access) => !idle.includes(access));
  const ends = await Promise.all(writes.map((access) => bothEnds(access, policy.workspace)));
  // The paths of later steps may lead through a link that is not there yet.
  const linksFirst = acting.slice(0, -1).some(({ args }) => programOf(args) === 'ln');
  return {
    targets: [...new Set(ends.flat())],
    isOpen: facts.doubt !== undefined || open.length > 0 || linksFirst,
    git: line.steps.flatMap(({ args, reading }) =>
      !reading && programOf(args) === 'git' ? splitGit(args.slice(1)).subcommand : [],
    ),
    scripts: open.flatMap(scriptsOf),
  };
}

/**
 * The existing folders that a step only writes into. `mkdir -p src` and `cp a src` must not count as changing all of
 * `src`.
 */
async function foldersOnlyPassedThrough({ line, policy }: CommandFacts): Promise<Access[]> {
  const named = line.steps.flatMap(({ args, accesses }) => {
    const program = programOf(programOf(args) === 'git' ? args.slice(1) : args) ?? '';
    const holdsAnother = (folder: Access): boolean =>
      accesses.some(({ kind, realPath }) => kind === 'write' && hostPath.dirname(realPath) === folder.realPath);
    return program === 'mkdir' ? accesses : ['cp', 'mv', 'ln'].includes(program) ? accesses.filter(holdsAnother) : [];
  });
  const statuses = named.length > 0 ? await policy.workspace.inspect(named.map(({ realPath }) => realPath)) : [];
  return named.filter((_, at) => statuses[at]?.kind === 'folder');
}

/** Where the script of `./reset.sh` or `node reset.js` would be. */
function scriptsOf({ args, cwds }: SurveyedStep): string[] {
  const script = plain(args[0])?.includes('/') ? args : args.slice(1);
  const names = wordsOf(script)
    .slice(0, 2)
    .flatMap((arg) => plain(arg)?.match(/^[^\s\0]+$/) ?? []);
  return cwds.flatMap((cwd) => names.map((name) => hostPath.resolve(cwd, name)));
}
