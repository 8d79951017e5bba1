// What the small model proposes to merge or drop.
import type { Context } from '../../../plugin/index.ts';
import { oneLine } from '../../../util/index.ts';
import { termsOf } from '../shared/search/terms.ts';
import system from './dream.md';
import { type Draft, type Memory, tagsOf } from './memory.ts';
import { draftIn, listIn, roomIn } from './reply.ts';

const GROUP_CHARS = 30_000;
const MAX_GROUPS = 8;
const TIMEOUT_MS = 300_000;

export interface Step {
  sources: Memory[];
  reason: string;
  /** Absent when they are dropped. */
  result?: Draft;
}

/** `considered` is how many of the memories, which come latest first, the model has seen. */
export async function propose(
  memories: readonly Memory[],
  context: Context,
): Promise<{ steps: Step[]; considered: number }> {
  const { ui, smallModel } = context;
  const clean = (text: string): string => context.secrets.scrub(text);
  const groups = grouped(memories, roomIn(smallModel.info?.contextWindow, GROUP_CHARS));
  const steps: Step[] = [];
  try {
    for (const [at, group] of groups.entries()) {
      ui.progress(groups.length > 1 ? `Reading memories: part ${at + 1} of ${groups.length}` : 'Reading memories');
      const prompt = `Today is ${dayOf(Date.now())}.\n\n${clean(group.map(shown).join('\n'))}`;
      const unused = new Map(group.map((memory) => [memory.name, memory]));
      for (const item of listIn(
        await context.complete({ system, prompt, timeoutMs: TIMEOUT_MS, maxOutputTokens: 8192 }),
      )) {
        const ids = Array.isArray(item.ids) ? [...new Set(item.ids.map(String))] : [];
        const sources = ids.flatMap((id) => unused.get(id) ?? []);
        const draft = draftIn(item);
        // A step that names what the model was not shown, or has no result, would lose something.
        if (sources.length === 0 || sources.length < ids.length || (!draft && item.drop !== true)) continue;
        for (const id of ids) unused.delete(id);
        const result = draft && {
          ...draft,
          content: clean(draft.content),
          tags: tagsOf([...draft.tags, ...sources.flatMap(({ tags }) => tags)]),
        };
        steps.push({ sources, result, reason: oneLine(String(item.reason ?? '')) });
      }
    }
  } finally {
    ui.progress(undefined);
  }
  return { steps, considered: groups.flat().length };
}

const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

const shown = ({ name, title, kind, updatedAt, content }: Memory): string =>
  JSON.stringify({ id: name, title, kind, updated: dayOf(updatedAt), content });

/** Groups that each fit one request. Each grows around the latest memory left, by those most like it. */
function grouped(memories: readonly Memory[], room: number): Memory[][] {
  let left = memories
    .map((memory) => ({
      memory,
      size: shown(memory).length,
      terms: new Set(termsOf(`${memory.title} ${memory.content}`)),
    }))
    .filter(({ size }) => size <= room / 2);
  const groups: Memory[][] = [];
  while (left.length > 0 && groups.length < MAX_GROUPS) {
    const group: Memory[] = [];
    for (let size = 0; left[0] && size + left[0].size <= room; ) {
      const [seed, ...others] = left;
      const likeness = ({ terms }: typeof seed): number =>
        [...seed.terms].filter((term) => terms.has(term)).length / (terms.size + seed.terms.size + 1);
      const near = others
        .map((other) => ({ other, score: likeness(other) }))
        .filter(({ score }) => score > 0.12)
        .sort((a, b) => b.score - a.score);
      const taken = new Set<typeof seed>();
      for (const one of [seed, ...near.map(({ other }) => other)]) {
        if (size + one.size > room) break;
        size += one.size;
        taken.add(one);
        group.push(one.memory);
      }
      left = left.filter((one) => !taken.has(one));
    }
    groups.push(group);
  }
  return groups;
}
