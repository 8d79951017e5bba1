// Text, paths, JSON and promises: what knows nothing of agents.
export {
  abortAfter,
  type Deferred,
  deferred,
  type InTurn,
  type MaybePromise,
  onAbort,
  oneAtATime,
  sleep,
  unlessAborted,
  within,
} from './async.ts';
export { distinct } from './distinct.ts';
export { attempt, codeOf, messageOf, OutcomeUnknown, UsageError } from './errors.ts';
export { foldRedraws, sanitize, spellHidden } from './escapes.ts';
export { flagIn, textIn, wordsIn } from './fields.ts';
export { formatAge, formatCost, formatDuration, formatTokens } from './format.ts';
export { splitFrontmatter } from './frontmatter.ts';
export { bracketReadings, fitsAny, globMatcher, hasBackwardRange, patternsIn } from './globs.ts';
export { hashOf } from './hash.ts';
export { depthFault, isObject, type JsonObject, objectOr, own, pick, tryParseJson, valueAt } from './json.ts';
export { codeBlock } from './markdown.ts';
export {
  absolutePath,
  displayPath,
  foldersDownTo,
  foldersUp,
  fromShell,
  hostPath,
  isWithin,
  pathBelow,
} from './paths.ts';
export { type Infer, resolveReference, type Schema } from './schema.ts';
export {
  countLines,
  didYouMean,
  evidentlyMeant,
  formatBytes,
  headOf,
  listOf,
  nearest,
  oneLine,
  plural,
  shellQuoted,
  tailOf,
} from './text.ts';
export { decodeSaved, sniffUnicode } from './unicode.ts';
export { bareHost, fitsAddress, isLoopback, portOf, withoutPasswords } from './urls.ts';
export { findFault } from './validate.ts';
export { VERSION } from './version.ts';
export { joinWords, splitWords } from './words.ts';
