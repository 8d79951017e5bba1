import { type Context, type Hooks, isLean, type TurnResult } from '../../../plugin/index.ts';
import { fitsAny, hostPath } from '../../../util/index.ts';
import { LIBRARY, libraryOf } from './library.ts';
import { loadedIn } from './loaded.ts';

/** The skills whose `paths` work has reached. */
const REACHED = 'skills.reached';
/** The kinds of the two pins that list skills. */
const LISTS = ['skills', 'skills for these files'] as const;
const SKILLS_OWN = /\/(?:skills|commands)\//;

/** Where `/make-skill` leaves what is to be done with the answer to its prompt. */
export const awaitedAnswer = (): { signal?: AbortSignal; take?(result: TurnResult): Promise<void> } => ({});

export async function skillHooks(context: Context): Promise<Hooks> {
  const library = libraryOf(context);
  const loaded = loadedIn(context);
  const isRoot = context.depth === 0;
  context.provide(LIBRARY, library);
  await library.current();

  async function tellOfSkills(): Promise<void> {
    const tools = [...(context.log.preamble()?.tools ?? []), ...context.catalogue.deferredTools()];
    const { skills } = await library.current();
    if (skills.length === 0 && !LISTS.some(context.log.pinned)) return;
    const { listing } = await import('./listing.ts');
    const listed = tools.some(({ name }) => name === 'Skill') ? skills.filter(({ isListed }) => isListed) : [];
    const reached = context.records(REACHED);
    const general = listed.filter(({ paths, place }) => paths.length === 0 && !place.package);
    const particular = listed.filter(({ name, paths, place }) =>
      paths.length > 0 ? reached.includes(name) : place.package,
    );
    // Apart, so that reaching a file does not repeat the whole list.
    context.pin(LISTS[0], listing(general, isLean(context.model)));
    context.pin(LISTS[1], listing(particular, isLean(context.model), 0.5));
  }

  async function reach(touched: string[]): Promise<void> {
    if (await library.reach(touched)) await tellOfSkills();
    const isReached = (name: string): boolean => context.records(REACHED).includes(name);
    for (const { name, place, paths: patterns } of (await library.current()).skills) {
      if (patterns.length === 0 || isReached(name)) continue;
      const base = place.package ? hostPath.resolve(context.setup.cwd, place.package) : context.setup.root;
      if (!(await fitsAny({ base, patterns }, touched))) continue;
      context.record(REACHED, name);
      await tellOfSkills();
    }
  }

  return {
    async beforeTurn() {
      await loaded.beforeTurn((await library.current()).skills);
      await tellOfSkills();
    },
    beforeRequest: () => loaded.beforeRequest(),
    async beforeRun({ effects, named = [] }) {
      const touched = [...effects.flatMap((effect) => ('path' in effect ? effect : [])), ...named];
      await reach(touched.flatMap(({ realPath }) => realPath ?? []));
      if (effects.some(({ kind }) => kind === 'command')) library.lookAgain();
      const changesSkills = touched.some(({ kind, realPath = '' }) => kind === 'write' && SKILLS_OWN.test(realPath));
      return changesSkills ? { after: () => library.refresh().then(tellOfSkills) } : undefined;
    },
    async afterTurn(result) {
      if (result.reason === 'done') loaded.forgetCommands();
      if (isRoot) library.expire();
      const awaited = context.once(awaitedAnswer);
      const take = awaited.signal === context.signal ? awaited.take : undefined;
      awaited.take = undefined;
      await take?.(result);
    },
    reload: async () => void (await library.reload()),
  };
}
