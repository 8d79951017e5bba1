// Whether an answer already says what a reminder would ask it to. It is read in English only, and in doubt it does not.
import { hostPath } from '../../../util/index.ts';

const FAILS =
  /\b(?:still (?:fail|error|red|broken)|fails\b|(?:is|are|keeps?|remains?) (?:failing|red)|(?:tests?|checks?|they|others?|both) fail(?:ed)?\b|(?:does|do|did)(?:n't| not) pass|[1-9]\d* (?:\w+ )?(?:fail(?:ed|ing|ures?)?)\b|(?:pre-?existing|remaining|unrelated) (?:\w+ )?(?:failure|error)|fail(?:ure|ed|ing)s?\b.*\b(?:pre-?existing|unrelated))/i;
const NOT_NOW =
  /\b(?:no longer|never|not fail|none of|no (?:\w+ ){0,2}fail|previously|used to|fixed|if|when|unless|without)\b/i;
const UNCHECKED =
  /\b(?:un(?:checked|tested|verified)\b|(?:not|\w+n't|cannot|never|unable to|no way to) (?:be |been |yet |able to )*(?:(?:re-?)?run|test(?:ed)?|check(?:ed)?|verif(?:y|ied))\b|no (?:tests?|checks?) (?:was|were) run)/i;
const OF_THE_WORK =
  /\b(?:tests|checks|(?:un)?(?:tested|checked|verified)|changes?|fix|suite|build|pytest|(?:run|test|check|verify) (?:it|this|them|anything))\b|\brun `/i;
const ALL_PASS = /\b(?:all (?:\d+ |the )?(?:tests?|checks?)|the (?:tests|suite)|everything)(?: now)? pass/i;
const UNMADE =
  /\b(?:not needed|no longer needed|unnecessary|(?:could|did)(?:n't| not)|unchanged|failed|not (?:made|applied))\b/i;

const sentencesOf = (answer: string): string[] =>
  answer.replaceAll('’', "'").split(/[.!?;]\s|\n|\b(?:but|though|although)\b/);

export const admitsFailure = (answer: string): boolean =>
  !ALL_PASS.test(answer) && sentencesOf(answer).some((sentence) => FAILS.test(sentence) && !NOT_NOW.test(sentence));

export const admitsUnchecked = (answer: string): boolean =>
  !ALL_PASS.test(answer) &&
  sentencesOf(answer).some((sentence) => UNCHECKED.test(sentence) && OF_THE_WORK.test(sentence));

export const admitsUnmade = (answer: string, path: string): boolean =>
  sentencesOf(answer).some((sentence) => sentence.includes(hostPath.basename(path)) && UNMADE.test(sentence));
