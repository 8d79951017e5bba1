// How rules about commands meet the steps of a command line.
import { join } from 'node:path';
import type { Step } from '../shell/analyse.ts';
import { splitGit } from '../shell/read-only-git.ts';
import { type Arg, asWritten, plain } from '../shell/words.ts';
import { programOf, scriptPosition } from '../shell/wrappers.ts';
import type { Remedy } from '../verdict.ts';
import { fitsCommand, isExact, type Rule } from './rule.ts';

const written = (args: readonly Arg[]): string[] => asWritten(args).map(({ text }) => text);
const meant = (args: readonly Arg[]): string[] => args.map((arg) => arg.value?.replaceAll('\0', '') ?? arg.text);

/** Caches a step's spellings, since every rule is matched against every step. */
function perStep(spell: (step: Step) => string[]): (step: Step) => string[] {
  const known = new WeakMap<Step, string[]>();
  return (step) => {
    const forms = known.get(step) ?? [...new Set(spell(step))];
    known.set(step, forms);
    return forms;
  };
}

const strictForms = perStep(({ args, settings }) =>
  [written, meant].map((spell) => [...settings, ...spell(args)].join(' ')),
);

const allForms = perStep((step) => {
  const program = programOf(step.args) ?? '';
  const rest = step.args.slice(1);
  const git = program === 'git' ? splitGit(rest) : undefined;
  const forms = [meant(step.args), [program, ...meant(rest)], [program, ...written(rest)]];
  if (git) forms.push([program, git.subcommand, ...meant(git.rest)]);
  return [...strictForms(step), ...forms.map((form) => form.join(' '))];
});

/** To allow a step, a rule must fit it as it is, with its variables and the folder of its program. */
export function admits(specifier: string, step: Step): boolean {
  return strictForms(step).some((form) => fitsCommand(specifier, form));
}

/** A skill names its script by its whole path, which the model may shorten. `..` could lead anywhere through a link. */
function admitsByWholePath(specifier: string, { args, settings, cwds }: Step): boolean {
  const words = meant(args);
  const at = scriptPosition(words[0] ?? '');
  const script = plain(args[at]);
  if (!script || /^[/-]|\0|(?:^|\/)\.\.(?:\/|$)/.test(script) || (at === 0 && !script.includes('/'))) return false;
  return cwds.every((cwd) => fitsCommand(specifier, [...settings, ...words.with(at, join(cwd, script))].join(' ')));
}

export function allowingRule(rules: readonly Rule[], step: Step): Rule | undefined {
  const fitting = rules.filter(
    ({ specifier, isLent }) =>
      specifier === undefined || admits(specifier, step) || (isLent && admitsByWholePath(specifier, step)),
  );
  return fitting.find(isExact) ?? fitting.find((rule) => rule.specifier === undefined || !step.needsExactRule);
}

/**
 * Whether a deny or ask rule fits any spelling of the step: unquoted, without its variables, or without its program's
 * folder.
 */
export function stops({ specifier }: Rule, step: Step): boolean {
  return specifier !== undefined && allForms(step).some((form) => fitsCommand(specifier, form));
}

/** Whether a deny or ask rule fits a whole line, or any of its steps. */
export const stopsLine = (rule: Rule, command: string, steps: readonly Step[]): boolean =>
  rule.specifier !== undefined &&
  (fitsCommand(rule.specifier, command.trim()) || steps.some((step) => stops(rule, step)));

/** Whether a word that is only known when it runs could make a step into one that the rule stops. */
export function mayStop({ specifier = '' }: Rule, { args }: Step): boolean {
  if (args.every((arg) => plain(arg) !== undefined)) return false;
  const program = programOf(args) ?? '';
  const rest = args.slice(1);
  const [head = '', ...afterStars] = specifier.replace(/[: ]\*$/, '').split(/(?<!\\)\*/);
  const mayFit = (words: Arg[]): boolean => {
    const at = words.findIndex((arg) => plain(arg) === undefined);
    const known = `${[program, ...meant(words.slice(0, at))].join(' ')} `;
    if (at === -1) return false;
    if (afterStars.length > 0 && known.startsWith(head)) return true;
    // What the rule wants next must agree with as much of the word as is known.
    const wanted = afterStars.length > 0 ? head.slice(known.length) : `${head.slice(known.length)} `;
    const starts = words
      .filter(({ text }) => text === words[at]?.text)
      .map(({ value = '' }) => value.split('\0', 1)[0] ?? '');
    return `${head} `.startsWith(known) && starts.some((start) => wanted.startsWith(start) || start.startsWith(wanted));
  };
  return (
    mayFit(rest) || (program === 'git' && mayFit(rest.slice(Math.max(0, rest.length - splitGit(rest).rest.length - 1))))
  );
}

/** These run whatever code they are given, so a rule for one must name the module or the script. */
const RUNS_ANYTHING =
  /^(?:python[\d.]*|pypy3?|node|deno|bun|tsx|ruby|perl|php|lua|java|(?:ba|da|z|fi)?sh|g?awk|npx|bunx|uvx|env|sudo|xargs)$/;

/**
 * Specifiers for the steps: exactly these, then with any further arguments, and with `mayNameProgram` for their whole
 * programs.
 */
export function specifiersFor(steps: readonly Step[], mayNameProgram: boolean): string[][] {
  const levels = steps.map(({ args, settings, needsExactRule }) => {
    const escaped = (word: string): string => word.replaceAll('*', '\\*');
    const words = written(args).map(escaped);
    const [exact, program] = [words, words.slice(0, 1)].map((list) => [...settings.map(escaped), ...list].join(' '));
    const stem = words
      .slice(1, /^(?:run|exec|-m)$/.test(words[1] ?? '') ? 3 : 2)
      .filter((word) => /^[\w:./-]+$/.test(word));
    const mayBeWide = mayNameProgram && !RUNS_ANYTHING.test(programOf(args) ?? '');
    const namesTask = /^(?!-|run$|exec$)./.test(stem.at(-1) ?? '');
    const withAny = mayBeWide || namesTask ? `${[program, ...stem].join(' ')} *` : exact;
    // A commit's message never comes again.
    const narrowest = withAny === 'git commit *' ? withAny : exact;
    return needsExactRule ? [exact, exact, exact] : [narrowest, withAny, mayBeWide ? `${program} *` : withAny];
  });
  const lists = [0, 1, 2].map((level) => [...new Set(levels.map((forms) => forms[level] ?? ''))]);
  return lists.filter((list, at) => list.length > 0 && list.join() !== lists[at - 1]?.join());
}

export function allowRemedies(tool: string, steps: readonly Step[]): Remedy[] {
  return specifiersFor(steps, true).map((list) => ({
    label: list.join(', '),
    allow: list.map((specifier) => `${tool}(${specifier})`),
  }));
}
