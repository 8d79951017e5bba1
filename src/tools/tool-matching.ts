// Which deferred tools a query asks for. A schema that was not wanted costs tokens, and invites a wrong call.
import type { ToolDeclaration } from '../core/model.ts';
import { didYouMean, oneLine } from '../util/index.ts';

const MAX_MATCHES = 5;
const FILLERS = new Set(
  'a an and any are as at be by can do for from get how i in into is it me my of on one or run some that the this to tool tools use what with'.split(
    ' ',
  ),
);

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[a-z\d]+/g) ?? [];

/** With `areNames`, the words are never taken for keywords. The model has the `loaded` tools already. */
export function answerSearch(
  words: readonly string[],
  areNames: boolean,
  tools: readonly ToolDeclaration[],
  loaded: readonly ToolDeclaration[],
): { found: ToolDeclaration[]; remarks: string[] } {
  const isNamed = (word: string, { name }: ToolDeclaration): boolean => name.toLowerCase() === word.toLowerCase();
  const named = tools.filter((tool) => words.some((word) => isNamed(word, tool)));
  const isLoaded = (word: string): boolean => loaded.some(({ name }) => name === word);
  if (!areNames && (words.length === 0 || !words.every(isLoaded))) {
    const found = named.length > 0 ? named : byKeywords(words, tools);
    return { found, remarks: found.length > 0 ? [] : ['No tool matches.'] };
  }
  const names = tools.map(({ name }) => name);
  const remarks = words
    .filter((word) => !named.some((tool) => isNamed(word, tool)))
    .map((word) =>
      isLoaded(word)
        ? `You have ${word} already: call it directly.`
        : `No tool matches ${oneLine(word, 64)}.${didYouMean(word, names)}`,
    );
  return { found: named, remarks };
}

/** A keyword counts twice in a name and once in a description, and a tool needs more than half a point for each. */
function byKeywords(words: readonly string[], tools: readonly ToolDeclaration[]): ToolDeclaration[] {
  const keywords = words
    .map((word) => word.replace(/^[^\p{L}\d]+|[^\p{L}\d]+$/gu, ''))
    .filter((word) => word && !FILLERS.has(word.toLowerCase()));
  const scored = tools.map((tool) => {
    const inName = finderIn(tool.name, wordsOf(`${tool.name} ${tool.name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ')}`));
    const inDescription = finderIn(tool.description, wordsOf(tool.description));
    return { tool, score: keywords.reduce((sum, word) => sum + (inName(word) ? 2 : Number(inDescription(word))), 0) };
  });
  return scored
    .filter(({ score }) => score * 2 > keywords.length)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_MATCHES)
    .map(({ tool }) => tool);
}

/** A plain keyword must start one of the text's words. Any other, such as `list_issues`, may be anywhere in it. */
function finderIn(text: string, words: readonly string[]): (keyword: string) => boolean {
  return (keyword) => {
    const wanted = keyword.toLowerCase();
    if (!/^[a-z\d]+$/.test(wanted)) return text.toLowerCase().includes(wanted);
    const stem = wanted.replace(/(?<=.{3})(?:ies|es|s|ing)$/, '');
    return words.some((word) => (stem.length < 3 ? word === stem : word.startsWith(stem)));
  };
}
