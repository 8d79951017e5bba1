// The comments and imports in an instruction file.

/** Fenced and inline code, in which nothing is an import or a comment. */
const CODE = /^[ \t]*(`{3,}|~{3,})[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))|``[^\n]{1,500}?``|`[^`\n]+`/.source;
const COMMENT_OR_CODE = new RegExp(`${CODE}|^[ \\t]*<!--[\\s\\S]*?-->[ \\t]*\\n?`, 'gm');
/** It starts a word, or follows markup. The word is only looked at, since it may hold another import. */
const IMPORT = /@(?<=(?:^|[\s*[(>|]|(?<!\w)_{1,3})@)(?=((?:\\ |[^\s\0]){1,500}))/.source;
const IMPORT_OR_OTHER = new RegExp(`${CODE}|<!--[^\\n]{0,500}?-->|${IMPORT}`, 'gm');
/** Where a heading, markup or the sentence may take over. Chinese and Japanese go on after their marks with no space. */
const PATH_END = /[#<|，。；：！？、）]|\*+|[\])]|[_.,;:!?]+(?=$|[*\])<|])/g;
const MAX_ENDS = 8;

/** Takes out the HTML comments that start a line. */
export const withoutComments = (text: string): string =>
  text.replace(COMMENT_OR_CODE, (match) => (match.trimStart().startsWith('<!--') ? '' : match));

/** For each import, the paths that it could mean, the longest first: a name may itself hold `]` or `#`. */
export function importsIn(text: string): string[][] {
  const words = new Set(Array.from(text.matchAll(IMPORT_OR_OTHER)).flatMap(([, , word]) => word ?? []));
  return Array.from(words, (word) => {
    const shorter = Array.from(word.matchAll(PATH_END), ({ index }) => word.slice(0, index)).slice(0, MAX_ENDS);
    return [word, ...shorter.reverse()].filter(Boolean).map((path) => path.replaceAll('\\ ', ' '));
  });
}
