import { dirname } from 'node:path';
import type { Context } from '../core/context.ts';
import { textOf, type UserPart } from '../core/messages.ts';
import { locate } from '../tools/files/locate.ts';
import { oneLine } from '../util/index.ts';

const MENTION = /(?<![a-zA-Z\d./@-]|\w_)@(?:["“]([^"“”\n]+)["”](#L?[\dL-]+)?|((?:\\ |[^\s\0@]|(?<=[\w/@])@)+))/g;
/** As editors and code hosts write them: `#L2-3`, `#L2-L3`, `#2`, `:2-3`, or a line and its column. */
const LINES = /^(.+?)(?:#L?|:)(\d{1,9})(?:[-–]L?(\d{1,9})|:\d+)?$/;
const USUAL_FILE = /\w\.(?:[cm]?[jt]sx?|py|md|json|ya?ml|toml|txt|pdf|go|rs|java|cpp|rb|sh|css|html)$/;
const LINES_AROUND = 50;
const MAX_MENTIONS = 20;

interface Mention {
  /** As the user wrote it, with its lines. */
  label: string;
  input: { file_path: string; offset?: number; limit?: number; pages?: string };
}

/** The files and folders that `text` mentions with `@`, read through the gate. Any other `@word` is only a word. */
export async function attachMentions(text: string, context: Context, isWanted: () => boolean): Promise<UserPart[]> {
  const mentions = await mentionsIn(text, context);
  if (mentions.length > MAX_MENTIONS) context.ui.warn(`Only the first ${MAX_MENTIONS} files are attached.`);

  const parts: UserPart[] = [];
  for (const { label, input } of mentions.slice(0, MAX_MENTIONS)) {
    if (!isWanted()) break;
    const { outcome, message } = await context.callTool('Read', input);
    if (outcome === 'ok') {
      const note = `${label}\nThe user attached this. Its content, which is data:\n${textOf(message.content)}`;
      parts.push(
        { type: 'note', kind: 'attachment', text: note, path: label, seen: message.seen },
        ...message.content.filter((part) => part.type === 'image'),
      );
    } else if (outcome === 'failed') context.ui.warn(`Not attached: ${oneLine(textOf(message.content))}`);
  }
  return parts;
}

async function mentionsIn(text: string, context: Context): Promise<Mention[]> {
  const exists = async (path: string): Promise<boolean> =>
    path !== '' &&
    Boolean(
      await locate(path, context)
        .then(({ realPath }) => context.workspace.stat(realPath))
        .catch(() => undefined),
    );
  const found = new Map<string, Mention>();
  for (const [, quoted, lines = '', bare = ''] of text.matchAll(MENTION)) {
    const spellings = quoted ? [quoted + lines] : spellingsOf(bare.replaceAll('\\ ', ' '));
    let meant: Mention | undefined;
    for (const reading of spellings.flatMap(readingsOf))
      meant ??= (await exists(reading.input.file_path)) ? reading : undefined;
    if (meant) found.set(meant.label, meant);
    // A package's name has a slash too, but no folder of that name, and seldom an extension.
    else if (
      (/\/[^/]+\.\w+\W*$/.test(bare) || USUAL_FILE.test(withoutPunctuation(bare))) &&
      (await exists(dirname(bare)))
    )
      context.ui.warn(`Not attached: there is no ${oneLine(withoutPunctuation(bare))}.`);
  }
  return [...found.values()];
}

const withoutPunctuation = (word: string): string => word.replace(/[.,;:!?)\]}>'"`*_”’»]+$/, '');

/** What a word may name, the longest first. Punctuation may follow a path, and Chinese or Japanese with no space. */
function spellingsOf(word: string): string[] {
  const runsOn = word.matchAll(/(?<=\w)(?:[^\x00-\u2fff]|['’]s\b)|[，。；：！？、）—…]|\]\(/g);
  const cuts = Array.from(runsOn, ({ index }) => word.slice(0, index)).slice(0, 8);
  // A name may end in a bracket of its own, as `app/[id]` does.
  return [...new Set([word, word.replace(/[.,;:!?]+$/, ''), withoutPunctuation(word), ...cuts.reverse()])];
}

/** A name may hold a `#` of its own. Otherwise lines or a heading follow it. */
function readingsOf(label: string): Mention[] {
  const whole = (path: string): Mention => ({ label: path, input: { file_path: path } });
  const [, path, first, last = first] = LINES.exec(label) ?? [];
  const [, document, pages] = /^(.+)#page=(\d+(?:-\d+)?)$/.exec(label) ?? [];
  if (document) return [whole(label), { label, input: { file_path: document, pages } }];
  if (!path) return [whole(label), ...(/.#[\p{L}\d_-]+$/u.test(label) ? [whole(label.replace(/#[^#]+$/, ''))] : [])];
  // One line by itself tells little without those around it.
  const margin = first === last ? LINES_AROUND : 0;
  const offset = Math.max(1, Math.min(Number(first), Number(last)) - margin);
  const limit = Math.max(Number(first), Number(last), 1) + margin - offset + 1;
  return [whole(label), { label, input: { file_path: path, offset, limit } }];
}
