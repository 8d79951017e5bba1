/** Any other flag may add to what is run, as `--all-features` does. */
const NARROWS = /^(?:-[ktg]|-run|--(?:grep|test-name-pattern|testNamePattern|tests?|lib|lf|filter)(?:=.*)?)$/;

/** Whether the command `wide` runs all that `narrow` does: it is the same, but for files or names of tests to pick. */
function includes(wide: readonly string[], narrow: readonly string[]): boolean {
  const last = wide.length - 1;
  const isUnder = (folder: string, path = ''): boolean =>
    folder === '' || path.startsWith(`${folder}/`) || path.startsWith(`${folder}::`);
  const fits = (word: string, at: number): boolean =>
    word === narrow[at] ||
    (at === last && at > 1 && at < narrow.length && isUnder(word.replace(/\/?(?:\.\.\.|\*+)?$/, ''), narrow[at]));
  const picks = (word: string): boolean => (word.startsWith('-') ? NARROWS.test(word) : !word.endsWith('...'));
  return wide.every(fits) && narrow.slice(wide.length).every(picks);
}

export interface Check {
  /** As it would be typed in the project folder. */
  command: string;
  kind: string;
  /** Its folder and its words, in each way to say them. */
  forms?: string[][];
  /** The same for each command of its script, where that has several. */
  parts?: string[][];
  /** The variables that are set for it, which may change what it runs. */
  variables?: string;
  /** The package that it checks, if that is not the whole project. */
  folder?: string;
  /** That package uses no other package of the project. */
  isStandalone?: boolean;
  /** The files and folders that a linter was given, if it looks at no others. */
  paths?: string[];
}

/** Whether the `later` checks ran all that `earlier` did, so that their passing makes its outcome moot. */
export function isRepeated(earlier: Check, later: readonly Check[]): boolean {
  const alike = later.filter(({ variables }) => !earlier.variables || variables === earlier.variables);
  const wide = alike.flatMap(({ kind, forms = [], parts = [] }) => (kind === earlier.kind ? [...forms, ...parts] : []));
  const isIncluded = (narrow: string[]): boolean => wide.some((form) => includes(form, narrow));
  return (
    alike.some(({ command }) => command === earlier.command) ||
    !!earlier.forms?.some(isIncluded) ||
    (!!earlier.parts?.length && earlier.parts.every(isIncluded))
  );
}

export const toolOf = ({ forms, command }: Check): string => forms?.[0]?.[1] ?? command;

/** As `python -m pytest` after `pytest`: the same words, run again from a better place than the PATH gave. */
export const isRelaunched = (earlier: Check, later: readonly Check[]): boolean =>
  earlier.forms !== undefined &&
  earlier.command.replace(/^(?:cd .*? && )?(?:python3? -m )?/, '').split(' ', 1)[0] === toolOf(earlier) &&
  later.some(({ forms, variables }) => variables === earlier.variables && `${forms?.[0]}` === `${earlier.forms?.[0]}`);
