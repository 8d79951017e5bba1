/** The first that matches names the kind. */
const KINDS = [
  ['refused', /^Refused:/],
  ['unknown tool', /^There is no tool named|^Tool \S+ not found/],
  ['invalid input', /^Invalid input for|^Not run: the arguments|^Validation failed/],
  ['command failed', /\bexit(ed with)? (code|status):? [1-9]|^command timed out|^\[(stopped after|killed by) /im],
  ['file not read first', /before you change it|has changed since you read it/],
  ['edit did not apply', /^old_string|^new_string|^Could not find|^Found \d+ occurrences|^No changes made/],
  ['no such file', /^\S+ does not exist|^ENOENT|^Could not edit file.*ENOENT/],
  ['other', /^E[A-Z]{4,}:|^Error\b|^Offset \d+ is beyond/],
];

/** For an agent whose results carry no mark of failure. */
export const looksLikeError = (text) => KINDS.some(([, pattern]) => pattern.test(text));

/** Counts the texts of failed calls by kind. */
export function countErrors(texts) {
  const counts = {};
  for (const text of texts) {
    const kind = KINDS.find(([, pattern]) => pattern.test(text))?.[0] ?? 'other';
    counts[kind] = (counts[kind] ?? 0) + 1;
  }
  return counts;
}
