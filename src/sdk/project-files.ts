// What front ends need of the project for `@` mentions and pasted images.
import { posix } from 'node:path';
import type { Context } from '../core/extension.ts';
import { type ImagePart, textOf, type UserPart } from '../core/messages.ts';
import { absolutePath } from '../core/paths.ts';
import { oneLine } from '../core/text.ts';

const MENTION = /(?<![\w./@-])@(?:"([^"\n]+)"|((?:[^\s\0@]|(?<=[\w/@])@)+))/g;
const MAX_MENTIONS = 20;
const MAX_PATHS = 200_000;

/** The files and folders that `text` mentions with `@`, read through the gate. Any other `@word` is only a word. */
export async function attachMentions(text: string, context: Context, isWanted: () => boolean): Promise<UserPart[]> {
  const { home } = await context.workspace.machine();
  const exists = async (path: string): Promise<boolean> =>
    path !== '' &&
    (await context.workspace.stat(absolutePath(path, context.cwd, home)).catch(() => undefined)) !== undefined;
  const paths = new Set<string>();
  for (const [, quoted, bare = ''] of text.matchAll(MENTION)) {
    for (const path of quoted ? [quoted] : spellingsOf(bare)) {
      if (!(await exists(path))) continue;
      paths.add(path);
      break;
    }
  }
  if (paths.size > MAX_MENTIONS) context.ui.warn(`Only the first ${MAX_MENTIONS} files are attached.`);

  const parts: UserPart[] = [];
  for (const path of [...paths].slice(0, MAX_MENTIONS)) {
    if (!isWanted()) break;
    const { outcome, message } = await context.callTool('Read', { file_path: path });
    if (outcome === 'ok') {
      const note = `${path}\nThe user attached this. Its content, which is data:\n${textOf(message.content)}`;
      parts.push(
        { type: 'note', kind: 'attachment', text: note, path, seen: message.seen },
        ...message.content.filter((part) => part.type === 'image'),
      );
    } else if (outcome === 'failed') context.ui.warn(`Not attached: ${oneLine(textOf(message.content))}`);
  }
  return parts;
}

/** What a word may name, the longest first. Punctuation may follow a path, and Chinese or Japanese with no space. */
function spellingsOf(word: string): Set<string> {
  const runsOn = word.matchAll(/(?<=\w)(?:[^\x00-\u2fff]|'s\b)|[，。；：！？、）]/g);
  const cuts = Array.from(runsOn, ({ index }) => word.slice(0, index)).slice(0, 8);
  return new Set([word, word.replace(/[.,;:!?)\]'"`]+$/, ''), ...cuts.reverse()]);
}

/** The project's files, and its folders with a closing slash. What git ignores is left out. */
export async function listPaths(context: Context): Promise<string[]> {
  const { ripgrep } = await import('../tools/search/ripgrep.ts');
  const paths = new Set<string>();
  const onLine = (file: string): boolean => {
    for (let folder = posix.dirname(file); folder !== '.' && !paths.has(`${folder}/`); folder = posix.dirname(folder))
      paths.add(`${folder}/`);
    return paths.add(file).size < MAX_PATHS;
  };
  await ripgrep({ args: ['--files'], target: '.', cwd: context.cwd, signal: context.signal, onLine }, context);
  return [...paths].sort();
}

/** Rejects, with the reason, for bytes that no provider would take. */
export async function toImage(bytes: Uint8Array): Promise<ImagePart> {
  return (await (await import('../tools/files/image.ts')).fitImage(bytes)).part;
}
