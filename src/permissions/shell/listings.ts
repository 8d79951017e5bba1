// Recognises the commands that print names of files and nothing else.
import type { Pipeline, SyntaxNode, Word } from 'unbash';
import { expand, spelt } from './words.ts';

const LISTER =
  /^(?:find (?!.*-(?:printf|ls|exec|ok))|git ls-files(?!.* --f)(?: |$)|ls(?!.* -)(?: |$)|rg --files(?: |$))/s;
/** These pass on whole lines of their input, and open no file. */
const FILTER = /^(?:sort(?: -[ru]+)?|(?:head|tail)(?: -n)?(?: -?\d+)?|grep(?: -[viEF]+)? [^- \0][^ \0]*)$/;

/** A simple command's words, if it has no variables and no redirect but that of its errors. */
function wordsIn(node: SyntaxNode): string {
  if (node.type !== 'Command' || !node.name || node.prefix.length > 0) return '';
  const items = [node.name, ...node.suffix].filter(
    (item) => !(item.type === 'Redirect' && item.operator === '>' && item.target?.text === '/dev/null'),
  );
  const words = items.filter((item): item is Word => item.type === 'Word');
  return words.length === items.length
    ? spelt(words.flatMap((word) => expand(word, { home: '~', variables: new Map() })))
    : '';
}

/** Whether a pipeline's first stages give names of files. */
export function listsNames({ commands, operators }: Pipeline, count = commands.length): boolean {
  const passesNames = (stage: SyntaxNode, at: number): boolean => (at === 0 ? LISTER : FILTER).test(wordsIn(stage));
  return count > 0 && !operators.includes('|&') && commands.slice(0, count).every(passesNames);
}

/** Whether the word is a substitution of such a pipeline, and nothing more. */
export function isListing({ parts }: Word): boolean {
  const [part] = parts?.length === 1 ? parts : [];
  const statements = (part?.type === 'CommandExpansion' && part.script?.commands) || [];
  const command = statements.length === 1 ? statements[0]?.command : undefined;
  return command !== undefined && (command.type === 'Pipeline' ? listsNames(command) : LISTER.test(wordsIn(command)));
}
