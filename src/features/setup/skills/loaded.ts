import { type Context, type NotePart, type Setup, USER_HOOKS } from '../../../plugin/index.ts';
import type { Skill } from './skill.ts';

const RECORD = 'skills.loaded';
/** No compaction can free a pin, so together they get this many characters for each token of the window. */
const PINNED_CHARS_PER_TOKEN = 1;

/** What has to survive a resume. */
interface Entry {
  name: string;
  kind: Skill['place']['kind'];
  /** It was loaded with none in force, and gains none until it is loaded again. */
  lacksHooks?: boolean;
}

const noteKind = ({ kind, name }: Entry): string => `${kind} ${name}`;
const entryOf = ({ name, place }: Skill): Entry => ({ name, kind: place.kind });

export const noteFor = (skill: Skill, text: string): NotePart => ({
  type: 'note',
  kind: noteKind(entryOf(skill)),
  text,
});

export const variablesOf = ({ place, folder }: Skill, context: Context): Record<string, string> => ({
  ...place.plugin?.variables,
  CLAUDE_SKILL_DIR: folder,
  CLAUDE_PROJECT_DIR: context.setup.root,
  CLAUDE_SESSION_ID: context.sessionId,
});

/**
 * Where a far machine keeps the files of a skill from this one. The scratch folder would not do: the model could
 * rewrite a script there that the skill's rules allow.
 */
export const copiesFor = ({ scope }: Skill['place'], { remote }: Setup): string | undefined =>
  remote && scope !== 'project' ? `${remote.state}/skill-copies` : undefined;

/** A command has no folder of its own. */
export async function foldersOf({ place, folder }: Skill, { workspace, setup }: Context): Promise<string[]> {
  const copies = copiesFor(place, setup);
  if (copies) return [copies];
  const pluginRoot = place.plugin?.variables.CLAUDE_PLUGIN_ROOT;
  return [...(place.kind === 'skill' ? [folder] : []), ...(pluginRoot ? [await workspace.realPath(pluginRoot)] : [])];
}

/** Gives the function that takes them out of force. */
export function addHooks(skill: Skill, context: Context): (() => void) | undefined {
  return skill.hooks
    ? context.service(USER_HOOKS)?.add(skill.path, skill.hooks, variablesOf(skill, context), skill.place.scope)
    : undefined;
}

/**
 * The skills in one conversation. Their text is pinned, so that compaction keeps it, and their hooks and files stay
 * with it. A skill stays for good; a command is one task, and stays until a turn ends well.
 */
class LoadedSkills {
  readonly #context: Context;
  readonly #hooks = new Map<string, { text: string; remove?: () => void }>();
  /** The latest last. */
  #entries: Entry[];
  /** Comes with the prompt that the user has typed, and is pinned once that is in the history. */
  #typed: { skill: Skill; text: string; signal: AbortSignal } | undefined;

  constructor(context: Context) {
    this.#context = context;
    this.#entries = (context.records(RECORD).at(-1) as Entry[] | undefined) ?? [];
  }

  /** Says whether the text is news to the model. */
  add(skill: Skill, text: string): boolean {
    const context = this.#context;
    // Loading it again without approval must not rid the model of hooks that are in force.
    const hadHooks = this.#entries.some(({ name, lacksHooks }) => name === skill.name && !lacksHooks);
    const entry = { ...entryOf(skill), lacksHooks: !skill.hooks && !hadHooks };
    const isNews = context.log.pinned(noteKind(entry)) !== text;
    context.pin(noteKind(entry), text);
    this.#keep([...this.#entries.filter((other) => noteKind(other) !== noteKind(entry)), entry]);
    if (skill.hooks) this.#setHooks(skill.name, skill);

    let room = (context.model.info?.contextWindow ?? Infinity) * PINNED_CHARS_PER_TOKEN - text.length;
    for (const earlier of this.#entries.slice(0, -1).reverse()) {
      room -= context.log.pinned(noteKind(earlier))?.length ?? 0;
      if (room < 0) context.pin(noteKind(earlier), undefined);
    }
    return isNews;
  }

  expect(skill: Skill, text: string): void {
    this.#typed = { skill, text, signal: this.#context.signal };
  }

  async beforeTurn(skills: readonly Skill[]): Promise<void> {
    const context = this.#context;
    if (this.#entries.length === 0) return;
    // One that has left the history was in a turn that has been taken back.
    const told = new Set(
      context
        .history()
        .flatMap(({ message }) => message.content.flatMap((part) => (part.type === 'note' ? part.kind : []))),
    );
    this.#keep(this.#entries.filter((entry) => told.has(noteKind(entry))));
    for (const { name, lacksHooks } of this.#entries) {
      const skill = skills.find((skill) => skill.name === name);
      this.#setHooks(name, lacksHooks ? undefined : skill);
      if (skill) await context.turns.override({ source: name, readable: await foldersOf(skill, context) });
    }
  }

  beforeRequest(): void {
    // The signal tells this prompt from one that was interrupted before its turn.
    if (this.#typed?.signal === this.#context.signal) this.add(this.#typed.skill, this.#typed.text);
    this.#typed = undefined;
  }

  forgetCommands(): void {
    this.#keep(this.#entries.filter(({ kind }) => kind === 'skill'));
  }

  #keep(entries: Entry[]): void {
    if (JSON.stringify(entries) === JSON.stringify(this.#entries)) return;
    for (const gone of this.#entries.filter((entry) => !entries.some((kept) => noteKind(kept) === noteKind(entry)))) {
      this.#context.pin(noteKind(gone), undefined);
      this.#setHooks(gone.name, undefined);
    }
    this.#entries = entries;
    this.#context.record(RECORD, entries);
  }

  #setHooks(name: string, skill: Skill | undefined): void {
    const text = JSON.stringify(skill?.hooks ?? null);
    if (this.#hooks.get(name)?.text === text) return;
    this.#hooks.get(name)?.remove?.();
    this.#hooks.set(name, { text, remove: skill && addHooks(skill, this.#context) });
  }
}

const create = (context: Context): LoadedSkills => new LoadedSkills(context);

export const loadedIn = (context: Context): LoadedSkills => context.once(create);
