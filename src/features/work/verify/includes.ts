/** Any other flag may add to what is run, as `--all-features` does. */
const NARROWS = /^(?:-[ktg]|-run|--(?:grep|test-name-pattern|testNamePattern|tests?|lib|lf|filter)(?:=.*)?)$/;

/** Whether the command `wide` runs all that `narrow` does: it is the same, but for files or names of tests to pick. */
export function includes(wide: readonly string[], narrow: readonly string[]): boolean {
  const last = wide.length - 1;
  const isUnder = (folder: string, path = ''): boolean =>
    folder === '' || path.startsWith(`${folder}/`) || path.startsWith(`${folder}::`);
  const fits = (word: string, at: number): boolean =>
    word === narrow[at] ||
    (at === last && at > 1 && at < narrow.length && isUnder(word.replace(/\/?(?:\.\.\.|\*+)?$/, ''), narrow[at]));
  const picks = (word: string): boolean => (word.startsWith('-') ? NARROWS.test(word) : !word.endsWith('...'));
  return wide.every(fits) && narrow.slice(wide.length).every(picks);
}
