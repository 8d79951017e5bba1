import { type Action, type Context, type Effect, REMOVED } from '../../../plugin/index.ts';
import { headOf, type Infer, oneLine } from '../../../util/index.ts';
import type { EDIT_INPUT, LOOKUP_INPUT, WRITE_INPUT } from './inputs.ts';
import { type Found, lookUp, memoryNamed } from './lookup.ts';
import { type Draft, fileOf, type Memory, tagsOf } from './memory.ts';
import { folderPathsOf, type OwnScope, SCOPES } from './paths.ts';
import { assertFits, commitUnlessChanged, save } from './save.ts';
import { MemoryStore } from './store.ts';
import { countUse } from './uses.ts';

const DEFAULT_LIMIT = 5;
const MAX_SHOWN_CHARS = 2000;
const EXPERIENCE = {
  need: 'Need',
  approach: 'Approach',
  outcome: 'Outcome',
  failed: 'What failed',
  worked: 'What worked',
} as const;
const SCOPES_FOR = { all: SCOPES, project: ['project', 'claude'], global: ['global'] } as const;

const effectsIn = (scope: OwnScope): Effect[] => [
  scope === 'global' ? { kind: 'unknown', grant: 'change what is remembered in every project' } : { kind: 'session' },
];

export async function prepareWrite(input: Infer<typeof WRITE_INPUT>, context: Context): Promise<Action> {
  const { title, description, tags = [], scope = 'project' } = input;
  await folderPathsOf(context);
  const parts = Object.entries(EXPERIENCE).flatMap(([field, label]) => {
    const text = input[field as keyof typeof EXPERIENCE]?.trim();
    return text ? `${label}: ${text}` : [];
  });
  const content = [input.content.trim(), ...parts].join('\n\n');
  if (title.trim() === '' || content === '') throw new Error('A memory needs a title and some content.');
  assertFits(content);
  const draft: Draft = {
    title,
    content,
    description,
    tags,
    kind: input.kind ?? (parts.length > 0 ? 'experience' : 'project'),
  };
  const clean = (text: string): string => context.secrets.scrub(text);
  return {
    summary: clean(title),
    subject: scope,
    effects: effectsIn(scope),
    preview: { kind: 'text', text: clean([title, description, content].filter(Boolean).join('\n')) },
    async run() {
      const { id, how, hadSecrets } = await save(draft, scope, context);
      const told = {
        new: `Saved as ${id}.`,
        merged: `Added to ${id}, which is about the same. If its older text is now wrong, correct it with MemoryEdit.`,
        known: `${id} says that already.`,
      }[how];
      return {
        content: hadSecrets ? `${told} What looked like a secret now reads ${REMOVED}.` : told,
        view: { kind: 'text', text: `${id}: ${oneLine(clean(content), 300)}`, tones: ['muted'] },
      };
    },
  };
}

export function prepareLookup(
  { query, limit = DEFAULT_LIMIT, min_score: least = 0, scope = 'all' }: Infer<typeof LOOKUP_INPUT>,
  context: Context,
): Action {
  return {
    summary: query,
    effects: [{ kind: 'session' }],
    async run() {
      const named = /^(?:project|global|claude)\/[^/]+$/.test(query.trim())
        ? await memoryNamed(query, context)
        : undefined;
      const hits = named ? [named] : await lookUp({ text: query, limit, scopes: SCOPES_FOR[scope] }, context);
      const found = hits.filter(({ score }) => score >= least);
      // Those further down may not have been of any use.
      if (found[0]) await countUse(found[0].id, context);
      if (found.length === 0)
        return hits.length > 0
          ? `No memory scores ${least}. The best has ${hits[0]?.score.toFixed(2)}.`
          : 'No memory matches.';
      return {
        content: found.map((one) => described(one, named ? Infinity : MAX_SHOWN_CHARS)).join('\n\n'),
        view: {
          kind: 'text',
          text: found.map(({ id, memory }) => `${id}: ${memory.title}`).join('\n'),
          isClipped: true,
        },
      };
    },
  };
}

export function described({ id, score, memory }: Found, maxChars: number): string {
  const { title, kind, tags, updatedAt, content, flaw } = memory;
  const facts = [
    kind,
    ...tags.map((tag) => `#${tag}`),
    new Date(updatedAt).toISOString().slice(0, 10),
    score < 1 && `score ${score.toFixed(2)}`,
    flaw,
  ];
  const shown = content.length > maxChars ? `${headOf(content, maxChars)}… [Look up its id for the rest]` : content;
  return `## ${title}\n${id} (${facts.filter(Boolean).join(', ')})\n${shown}`;
}

/** Rejects for one that is not there, or is not ours to change. */
export async function changeable(id: string, context: Context): Promise<Found & { scope: OwnScope }> {
  const found = await memoryNamed(id, context);
  if (!found) throw new Error(`There is no memory ${oneLine(id, 100)}.`);
  if (found.scope === 'claude')
    throw new Error(`${found.id} is Claude Code's, which harness only reads. Save a correction beside it.`);
  return { ...found, scope: found.scope };
}

export async function prepareEdit(input: Infer<typeof EDIT_INPUT>, context: Context): Promise<Action> {
  const { id, scope, memory } = await changeable(input.id, context);
  const next = input.delete ? undefined : edited(memory, input);
  const shown = next
    ? context.secrets.scrub(`${next.title}\n${next.content}`)
    : `Deletes: ${memory.title}\n${memory.content}`;
  const text = next ? fileOf(next) : null;
  return {
    summary: id,
    subject: scope,
    effects: effectsIn(scope),
    preview: { kind: 'text', text: shown },
    async run() {
      const store = await MemoryStore.open(scope, context);
      await commitUnlessChanged(store, [memory], async () => ({ [memory.name]: text }), context);
      return {
        content: `${next ? 'Changed' : 'Deleted'} ${id}.`,
        view: { kind: 'text', text: oneLine(shown, 300), tones: ['muted'] },
      };
    },
  };
}

function edited(memory: Memory, input: Infer<typeof EDIT_INPUT>): Draft {
  const {
    old_string: old,
    new_string: replacement,
    title = memory.title,
    kind = memory.kind,
    tags = memory.tags,
  } = input;
  if (![old, input.content, input.title, input.kind, input.tags].some(Boolean))
    throw new Error('Give old_string and new_string, a field to replace, or delete.');
  let content = input.content ?? memory.content;
  if (old) {
    const pieces = content.split(old);
    if (replacement === undefined) throw new Error('old_string needs a new_string.');
    if (pieces.length !== 2)
      throw new Error(
        `old_string must be in the memory once, and is there ${pieces.length - 1} times. It says:\n${headOf(content, MAX_SHOWN_CHARS)}`,
      );
    content = pieces.join(replacement);
  }
  if (content.trim() === '') throw new Error('That would leave it empty. Delete it instead.');
  if (title.trim() === '') throw new Error('A memory needs a title.');
  assertFits(content);
  // A summary of the older text would go on saying what has just been corrected.
  const description = content === memory.content ? memory.description : undefined;
  return { ...memory, title, kind, content, description, tags: tagsOf(tags) };
}
