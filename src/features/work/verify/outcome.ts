// How each check in a line came out.
import { type CheckRun, type Settlement, textOf, toContent } from '../../../plugin/index.ts';
import { checkKindOf, withoutLauncher } from '../../../plugin/shell.ts';
import { hostPath, tailOf } from '../../../util/index.ts';
import type { Check } from './check.ts';
import type { Program } from './line.ts';
import type { LineChecks } from './recognise.ts';

const NOT_FOUND = 127;
/** The status of a program that a broken pipe has ended, which says nothing of how it would have come out. */
const CUT_OFF = 141;
const MAX_READ_CHARS = 64 * 1024;
const RUNS_SCRIPTS = /^(?:npm|pnpm|yarn|bun|make|just|(?:ba)?sh|.*\.sh|gradlew|mvnw)$/;
const SHELL_MISSES = /(\S+): (?:(?:command )?not found|No such file or directory)$/gm;
/** What Python, uv, Poetry, pnpm, npx and cargo say of a tool that they can't find. */
const LAUNCHER_MISSES =
  /(?:^\S*python[\d.]*: No module named |Failed to spawn: `|^Command not found: |Command "(?=\S+" not found)|missing packages and no YES option: \["|no such (?:sub)?command: `|'cargo-(?=\w+' is not installed))([\w.-]+)/gm;
/** A test that fails may print anything, such as that a tool is missing. */
const COUNTS_FAILURES = /\b[1-9]\d* (?:failed|failing|errors?)\b|^(?:FAIL|not ok)/m;
const PYTEST_MISUSED = /^(?:ERROR: file or directory not found|\S+: error: unrecognized arguments)/m;

export interface CheckOutcome {
  /** Several only when their line failed, and it is not known through which. */
  checks: Check[];
  status: CheckRun['status'];
}

/** By a check's own status where the shell has reported it, and otherwise by what the line's proves. */
export function outcomesOf(
  { checks: all, programs }: LineChecks,
  result: Settlement,
  isRunning: boolean,
): CheckOutcome[] {
  const output = tailOf(textOf(toContent(result.content)), MAX_READ_CHARS);
  const outcomes: CheckOutcome[] = [];
  const suspects: Check[] = [];
  for (const { decidesStatus, program, ...check } of all) {
    const reported = program && reportedFor(program, programs, result);
    const hasLineStatus = decidesStatus && !isRunning && result.outcome !== 'interrupted';
    const codes = reported ?? (hasLineStatus ? [result.exitCode ?? Number(result.outcome !== 'ok')] : [CUT_OFF]);
    const isShared = !reported && all.filter((other) => other.decidesStatus).length > 1;
    const failure = codes.find((code) => code !== 0 && code !== CUT_OFF);
    const words = program?.words ?? [];
    if (codes.length === 0) continue;
    if (failure === undefined)
      outcomes.push({ checks: [check], status: codes.includes(CUT_OFF) ? 'unknown' : 'passed' });
    else if (isShared) suspects.push(check);
    else if (isMissing(words, failure, output)) outcomes.push({ checks: [check], status: 'unavailable' });
    else if (!wasMisused(words, failure, output)) outcomes.push({ checks: [check], status: 'failed' });
  }
  const missed = result.exitCode === NOT_FOUND ? namesIn(output, SHELL_MISSES) : [];
  const isMissed = ({ forms }: Check): boolean => missed.includes(forms?.[0]?.[1] ?? '');
  if (suspects.some(isMissed))
    for (const check of suspects)
      outcomes.push({ checks: [check], status: isMissed(check) ? 'unavailable' : 'unknown' });
  else if (suspects.length > 0) outcomes.push({ checks: suspects, status: 'failed' });
  return outcomes;
}

/**
 * A program's exit codes as the shell reported them. Programs that are written alike are told apart by their order, if
 * all have a report.
 */
function reportedFor(
  program: Program,
  programs: readonly Program[],
  { stages = [] }: Settlement,
): number[] | undefined {
  const alike = programs.filter(({ source }) => source === program.source);
  const reports = stages.filter(({ command }) => command === program.source);
  return reports.length === alike.length ? reports[alike.indexOf(program)]?.exitCodes : undefined;
}

const namesIn = (output: string, pattern: RegExp): string[] =>
  Array.from(output.matchAll(pattern), ([, path = '']) => hostPath.basename(path));

/** The tool is not installed, which says nothing of the code. A script that lacks anything but a tool has failed. */
function isMissing(words: readonly string[], code: number, output: string): boolean {
  const [first, tool] = [words, withoutLauncher(words)].map(([path = '']) => hostPath.basename(path));
  if (code === NOT_FOUND && !RUNS_SCRIPTS.test(first ?? '')) return true;
  if (COUNTS_FAILURES.test(output)) return false;
  const isTool = (name: string): boolean =>
    name === first ||
    [[name], [name, 'check'], [name, 'build']].some((form) => !name.includes('.') && checkKindOf(form));
  if (code === NOT_FOUND || (first === 'make' && /\] Error 127$/m.test(output)))
    return namesIn(output, SHELL_MISSES).some(isTool);
  const wanted = first === 'cargo' ? words.slice(1, 3) : withoutLauncher(words).length < words.length ? [tool] : [];
  return namesIn(output, LAUNCHER_MISSES).some((name) => wanted.includes(name));
}

/** A mistyped path, flag or name of a test, for which pytest has statuses of its own. No test has run. */
function wasMisused(words: readonly string[], code: number, output: string): boolean {
  if (hostPath.basename(withoutLauncher(words)[0] ?? '') !== 'pytest') return false;
  return (code === 5 && words.includes('-k')) || (code === 4 && PYTEST_MISUSED.test(output));
}
