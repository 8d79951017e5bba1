import type { Context } from '../../../plugin/index.ts';
import { formatBytes } from '../../../util/index.ts';
import { wordsOf } from '../shared/search/terms.ts';
import { lookUp } from './lookup.ts';
import { type Draft, fileOf, type Memory, nameFor, tagsOf } from './memory.ts';
import type { OwnScope } from './paths.ts';
import { memoryStateOf } from './session-state.ts';
import { type Changes, MemoryStore } from './store.ts';

const MAX_CONTENT_BYTES = 32 * 1024;
/** The share of their words that two memories must have in common to be one. */
const MIN_OVERLAP = 0.8;

export interface Saved {
  id: string;
  /** `merged` has added to a memory that was there, and `known` has found nothing to add. */
  how: 'new' | 'merged' | 'known';
  hadSecrets: boolean;
}

export function assertFits(content: string): void {
  if (Buffer.byteLength(content) > MAX_CONTENT_BYTES)
    throw new Error(
      `A memory can have ${formatBytes(MAX_CONTENT_BYTES)} at most. Save the gist, and where the rest is.`,
    );
}

export async function save(given: Draft, scope: OwnScope, context: Context): Promise<Saved> {
  assertFits(given.content);
  await context.secrets.readFiles();
  const clean = (text: string): string => context.secrets.scrub(text);
  const draft: Draft = {
    ...given,
    title: clean(given.title),
    content: clean(given.content.trim()),
    description: given.description && clean(given.description),
    tags: tagsOf(given.tags.map(clean)),
  };
  const hadSecrets = draft.content !== given.content.trim() || draft.title !== given.title;
  const store = await MemoryStore.open(scope, context);
  return store.locked(async () => {
    memoryStateOf(context).indexedStamps = undefined;
    const query = { text: `${draft.title}\n${draft.content}`, limit: 5, scopes: [scope], byWordsAlone: true };
    // The files are the memories, so one is saved even where the index can't be had.
    const near = (await lookUp(query, context).catch(() => [])).map(({ memory }) => memory);
    const twin = [...(await store.readAll([nameFor(draft.title)])), ...near].find((memory) => isSame(memory, draft));
    const name = twin?.name ?? (await store.freeName(draft.title));
    const next = twin ? merged(twin, draft) : draft;
    const isKnown = next.content === twin?.content && next.tags.length === twin.tags.length;
    if (!isKnown) await store.commit({ [name]: fileOf(next) });
    return { id: `${scope}/${name}`, how: isKnown ? 'known' : twin ? 'merged' : 'new', hadSecrets };
  });
}

/** Makes changes that were decided on the strength of `seen`, unless one of those has changed since. */
export async function commitUnlessChanged(
  store: MemoryStore,
  seen: readonly Memory[],
  changes: () => Promise<Changes>,
  context: Context,
): Promise<string> {
  return store.locked(async () => {
    for (const { name, text } of seen)
      if ((await store.read(name))?.text !== text)
        throw new Error(`${name} has changed meanwhile, so nothing was done.`);
    memoryStateOf(context).indexedStamps = undefined;
    return store.commit(await changes());
  });
}

/** Only a first capital is of no account: `-d` is not `-D`. */
const plain = (text: string): string =>
  text
    .replace(/\s+/g, ' ')
    .replace(/^\p{Lu}/u, (letter) => letter.toLowerCase())
    .replace(/[.。! ]{1,9}$/, '');

function isSame(memory: Memory, draft: Draft): boolean {
  if (memory.flaw || Buffer.byteLength(memory.content + draft.content) > MAX_CONTENT_BYTES) return false;
  const isNamesake = plain(memory.title.toLowerCase()) === plain(draft.title.toLowerCase());
  if (isNamesake || plain(memory.content) === plain(draft.content)) return true;
  const [ours, theirs] = [wordsOf(`${memory.title} ${memory.content}`), wordsOf(`${draft.title} ${draft.content}`)];
  const all = new Set([...ours, ...theirs]).size;
  return (ours.length + theirs.length - all) / all >= MIN_OVERLAP;
}

/**
 * Appends a draft to a memory. Only paragraphs that exactly repeat its end are dropped: one word can reverse a meaning,
 * and a return to an older state is news.
 */
function merged(memory: Memory, draft: Draft): Draft {
  const [older, newer] = [memory.content.split(/\n{2,}/).map(plain), draft.content.split(/\n{2,}/)];
  const head = plain(newer[0] ?? '');
  const from = older.findIndex(
    (first, start) => first === head && older.slice(start).every((old, at) => old === plain(newer[at] ?? '')),
  );
  const added = newer.slice(from === -1 ? 0 : older.length - from);
  const content = [memory.content, ...added].join('\n\n');
  // The index shows the latest word on the matter.
  const description = draft.description ?? added[0] ?? memory.description;
  return { ...memory, content, description, tags: tagsOf([...memory.tags, ...draft.tags]) };
}
