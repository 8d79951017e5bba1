import type { Footprint } from '../core/gate.ts';
import { bothEnds } from '../core/links.ts';
import { hostPath } from '../core/paths.ts';
import type { Case } from './command-case.ts';
import type { Access } from './judge-path.ts';
import { kindOf } from './shell/checks.ts';
import { wordsOf } from './shell/flags.ts';
import { changesOnlyTargets } from './shell/hazards.ts';
import { splitGit } from './shell/read-only-git.ts';
import { plain } from './shell/words.ts';
import { programOf } from './shell/wrappers.ts';
import type { SurveyedStep } from './survey.ts';

/** With one of these a check mends the code or its snapshots. */
const REWRITES = /(?:^--|:)(?:fix|write|update)|^-u$/;

export const writesOf = ({ line }: Case): Access[] =>
  [...line.steps.flatMap(({ accesses }) => accesses), ...line.redirects].filter(({ kind }) => kind === 'write');

export async function footprintOf(it: Case): Promise<Footprint> {
  const { line, acting, policy } = it;
  const open = acting.filter(({ args }) => !changesOnlyTargets(args));
  const idle = await foldersAlreadyMade(it);
  const writes = writesOf(it).filter((access) => !idle.includes(access));
  const ends = await Promise.all(writes.map((access) => bothEnds(access, policy.workspace)));
  // The paths of later steps may lead through a link that is not there yet.
  const linksFirst = acting.slice(0, -1).some(({ args }) => programOf(args) === 'ln');
  return {
    targets: [...new Set(ends.flat())],
    isOpen: it.doubt !== undefined || open.length > 0 || linksFirst,
    isOnlyChecks: it.doubt === undefined && open.length > 0 && open.every(onlyChecks),
    git: line.steps.flatMap(({ args, reading }) =>
      !reading && programOf(args) === 'git' ? splitGit(args.slice(1)).subcommand : [],
    ),
    scripts: open.flatMap(scriptsOf),
  };
}

/** `mkdir -p src` changes nothing in a `src` that is there, and must not lay claim to it. */
async function foldersAlreadyMade({ line, policy }: Case): Promise<Access[]> {
  const wanted = line.steps.flatMap(({ args, accesses }) => (programOf(args) === 'mkdir' ? accesses : []));
  const statuses = wanted.length > 0 ? await policy.workspace.inspect(wanted.map(({ realPath }) => realPath)) : [];
  return wanted.filter((_, at) => statuses[at]?.kind === 'folder');
}

function onlyChecks({ args }: SurveyedStep): boolean {
  const words = args.map(({ value, text }) => value ?? text);
  return (kindOf(words) ?? 'build') !== 'build' && !words.some((word) => REWRITES.test(word));
}

/** Where the script of `./reset.sh` or `node reset.js` would be. */
function scriptsOf({ args, cwds }: SurveyedStep): string[] {
  const script = plain(args[0])?.includes('/') ? args : args.slice(1);
  const names = wordsOf(script)
    .slice(0, 2)
    .flatMap((arg) => plain(arg)?.match(/^[^\s\0]+$/) ?? []);
  return cwds.flatMap((cwd) => names.map((name) => hostPath.resolve(cwd, name)));
}
