import { type Context, type InventoryItem, REMOVED } from '../../../plugin/index.ts';
import { oneLine, own, plural, splitWords, UsageError } from '../../../util/index.ts';
import { extractorOf } from './extractor.ts';
import help from './help.md';
import { escapeForNote } from './index-file.ts';
import { settingsOf } from './inputs.ts';
import { type Found, lookUp, memoryNamed } from './lookup.ts';
import { gistOf } from './memory.ts';
import { folderPathsOf, SCOPES } from './paths.ts';
import { commitUnlessChanged } from './save.ts';
import { flawsIn, openFolders } from './search-index.ts';
import { memoryStateOf } from './session-state.ts';
import { MemoryStore } from './store.ts';
import { changeable, described } from './tools.ts';

/** Of each folder. The rest are found by searching. */
const MAX_LISTED = 500;
const MAX_FOUND = 20;

type Verb = (rest: string, context: Context) => Promise<void>;

const ON_ONE: Record<string, [label: string, run: Verb]> = {
  inject: ['Give it to the model', inject],
  edit: ['Edit', edit],
  delete: ['Delete', remove],
};

const VERBS: Record<string, Verb> = {
  '': (_rest, context) => (context.ui.interactive ? browse(context) : list(context)),
  list: (_rest, context) => list(context),
  search: async (text, context) =>
    showRows(await lookUp({ text, limit: MAX_FOUND }, context), 'No memory matches.', context),
  show: async (id, context) => context.ui.show(described(await existing(id, context), Infinity)),
  save: (_rest, context) => saveNow(context),
  help: async (_rest, { ui }) => ui.show(help.trim()),
  ...Object.fromEntries(Object.entries(ON_ONE).map(([verb, [, run]]) => [verb, run])),
};

export async function runMemory(args: string, context: Context, argv?: readonly string[]): Promise<void> {
  const [, verb = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(args) ?? [];
  const run = own(VERBS, verb);
  if (!run) throw new UsageError(`There is no "memory ${oneLine(verb, 40)}". See "memory help".`);
  if (rest === '' && ['search', 'show', ...Object.keys(ON_ONE)].includes(verb))
    throw new UsageError(`"memory ${verb}" needs ${verb === 'search' ? 'some words' : 'an id'}.`);
  await folderPathsOf(context);
  await run(argv?.slice(1).join(' ') ?? unquoted(rest), context);
}

/** Typed text may be quoted as a whole. An apostrophe in it, as in `bob's`, opens no quotation. */
function unquoted(text: string): string {
  try {
    const words = splitWords(text);
    return words.length === 1 ? words.join(' ') : text;
  } catch {
    return text;
  }
}

async function existing(id: string, context: Context): Promise<Found> {
  const found = await memoryNamed(id, context);
  if (!found) throw new UsageError(`There is no memory ${oneLine(id, 100)}. See "memory list".`);
  return found;
}

async function latest(context: Context): Promise<{ found: Found[]; total: number }> {
  const byScope = await openFolders(context);
  const all = { found: [] as Found[], total: 0 };
  for (const scope of SCOPES) {
    const { names, total } = await byScope[scope].latest(MAX_LISTED);
    const memories = await byScope[scope].readAll(names);
    all.found.push(...memories.map((memory) => ({ id: `${scope}/${memory.name}`, scope, memory, score: 1 })));
    all.total += total;
  }
  if (all.total > 0) for (const { flaw } of await flawsIn(context)) context.ui.warnOnce(flaw);
  return all;
}

function showRows(found: readonly Found[], ifNone: string, { ui }: Context): void {
  const rows = found.map(({ id, memory }) => [id, memory.kind, gistOf(memory, 70)]);
  ui.show(rows.length > 0 ? { kind: 'table', rows } : ifNone);
}

async function list(context: Context): Promise<void> {
  const { found, total } = await latest(context);
  showRows(found, 'There are no memories yet.', context);
  const more = total > found.length ? `That is ${found.length} of ${total}. ` : '';
  context.ui.show(`${more}This project's are kept in ${(await folderPathsOf(context)).project}`);
}

async function browse(context: Context): Promise<void> {
  const { ui } = context;
  const { found } = await latest(context);
  if (found.length === 0) return list(context);
  const choices = found.map(({ id, scope, memory: { title, kind, content } }) => ({
    value: id,
    label: title,
    detail: scope === 'project' ? kind : `${kind}, ${scope}`,
    preview: oneLine(content, 500),
  }));
  const id = await ui.select('Memories', choices);
  if (!id) return;
  ui.show(described(await existing(id, context), Infinity));
  const verbs = Object.entries(ON_ONE).filter(([verb]) => verb === 'inject' || !id.startsWith('claude/'));
  const verb = await ui.select(
    id,
    verbs.map(([value, [label]]) => ({ value, label })),
  );
  if (verb) await ON_ONE[verb]?.[1](id, context);
}

async function inject(id: string, context: Context): Promise<void> {
  if (!context.ui.interactive) throw new UsageError('There is no next prompt here. "memory show" prints it.');
  const found = await existing(id, context);
  context.note('recalled', `The user has you recall this memory:\n${escapeForNote(described(found, Infinity))}`);
  context.ui.show(`${found.id} goes to the model with your next prompt.`);
}

async function edit(given: string, context: Context): Promise<void> {
  const { id, scope, memory } = await changeable(given, context);
  const store = await MemoryStore.open(scope, context);
  if (!context.ui.interactive) return context.ui.show(`Open ${store.pathOf(memory.name)} in your editor.`);
  const text = (await context.ui.input(id, { initial: memory.text, isLong: true }))?.trim();
  if (!text || text === memory.text.trim()) return context.ui.show(`${id} is as it was.`);
  // What the user has typed wins, and whatever it replaces is in the archive.
  await commitUnlessChanged(store, [], async () => ({ [memory.name]: `${text}\n` }), context);
  memoryStateOf(context).isListTold = false;
  const stored = await store.read(memory.name);
  const hadSecrets = stored?.text.split(REMOVED).length !== text.split(REMOVED).length;
  const caveat = stored?.flaw ?? (hadSecrets && `what looked like a secret now reads ${REMOVED}`);
  context.ui.show(`Changed ${id}${caveat ? `, but ${caveat}` : ''}.`);
}

async function remove(given: string, context: Context): Promise<void> {
  const { id, scope, memory } = await changeable(given, context);
  const store = await MemoryStore.open(scope, context);
  const archive = await commitUnlessChanged(store, [], async () => ({ [memory.name]: null }), context);
  memoryStateOf(context).isListTold = false;
  context.ui.show(`Deleted ${id}. A copy is in ${archive}`);
}

async function saveNow(context: Context): Promise<void> {
  const { ui, signal } = context;
  ui.progress('Looking for what to remember');
  const saved = await extractorOf(context)
    .extract(signal)
    .finally(() => ui.progress(undefined));
  const words = { new: 'saved', merged: 'added to', known: 'known already' };
  ui.show(
    saved.length > 0
      ? { kind: 'table', rows: saved.map(({ id, how }) => [id, words[how]]) }
      : 'There is nothing new to remember.',
  );
}

export async function inventoryOf(context: Context): Promise<InventoryItem[]> {
  if (!settingsOf(context).enabled) return [];
  const byScope = await openFolders(context);
  const totals = await Promise.all(SCOPES.map(async (scope) => (await byScope[scope].list()).length));
  const folders = SCOPES.map((scope, at) => ({
    kind: 'memory folder',
    name: scope,
    source: byScope[scope].folder,
    detail: plural(totals[at] ?? 0, 'file'),
  }));
  const flaws = totals.some(Boolean) ? await flawsIn(context) : [];
  return [...folders, ...flaws.map(({ id, flaw }) => ({ kind: 'memory', name: id, source: id, fault: flaw }))];
}
