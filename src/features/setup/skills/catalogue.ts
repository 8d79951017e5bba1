import {
  bound,
  type Command,
  type Context,
  type Host,
  pluginsOf,
  type ServiceKey,
  type Setup,
} from '../../../plugin/index.ts';
import { type Broken, trustItemsIn } from '../../../plugin/settings.ts';
import { displayPath, oneAtATime, oneLine } from '../../../util/index.ts';
import { type Found, findIn, skillPlaces } from './find.ts';
import { packagePlaces, reachPackages } from './packages.ts';
import { asTypable, type Skill } from './skill.ts';
import { asTrusted, trustItems, UNTRUSTED } from './trust.ts';

export const CATALOGUE: ServiceKey<Catalogue> = { name: 'skills', isInherited: true };

export interface Shelf {
  /** One for each name, in the order of their precedence. */
  skills: Skill[];
  /** Those whose name another has taken. */
  shadowed: Skill[];
  broken: Broken[];
}

export function needsTrust(host: Host, setup: Setup): Promise<Record<string, string[]>> {
  return trustItemsIn(skillPlaces(setup, []), setup, (place) => findIn(place, host, setup), trustItems);
}

export function shelve(all: readonly Found[], isTrusted: (item: string) => boolean, setup: Setup): Shelf {
  const shelf: Shelf = { skills: [], shadowed: [], broken: [] };
  const byName = new Map<string, Skill>();
  for (const found of all.map((one) => asTrusted(one, isTrusted, setup))) {
    if ('fault' in found) shelf.broken.push(found);
    else if (!byName.has(found.name)) byName.set(found.name, found);
    // Installers link one skill into the folder of every agent.
    else if (byName.get(found.name)?.realPath !== found.realPath) {
      const folders = found.place.package?.split('/').filter(Boolean).map(asTypable) ?? [];
      const name = [...folders, found.name].join(':');
      // The alias is Claude Code's spelling, which only the model can use: a typed word with a slash is a path.
      if (!byName.has(name)) byName.set(name, { ...found, name, aliases: [`${folders.join('/')}:${found.name}`] });
      else shelf.shadowed.push(found);
    }
  }
  return { ...shelf, skills: [...byName.values()] };
}

export function named(skills: readonly Skill[], given: string): Skill | undefined {
  const name = given.trim().replace(/^\//, '');
  return skills.find((skill) => skill.name === name) ?? skills.find(({ aliases }) => aliases.includes(name));
}

/** The skills of a session and its children, kept in step with the disk and offered as commands. */
export class Catalogue {
  readonly #context: Context;
  /** Fixed when trust is settled. Under `--trust`, a skill that the model writes later must not grant itself more. */
  #trusted: Set<string> | undefined;
  #isReloaded = false;
  #shelf: Promise<Shelf> | undefined;
  readonly #looked = new Set<string>();
  readonly #inTurn = oneAtATime();

  constructor(context: Context) {
    this.#context = context;
  }

  current(): Promise<Shelf> {
    this.#shelf ??= this.#read();
    return this.#shelf;
  }

  /** The files may have changed, and are read again when they are next needed. */
  expire(): void {
    this.#shelf = undefined;
    this.#looked.clear();
  }

  refresh(): Promise<Shelf> {
    this.expire();
    return this.current();
  }

  /** Takes in the skills of the packages that hold `paths`, and says whether there are new ones. */
  reach(paths: readonly string[]): Promise<boolean> {
    return this.#inTurn(async () => {
      const hasNew = await reachPackages(paths, this.#looked, this.#context);
      if (hasNew) await this.refresh();
      return hasNew;
    });
  }

  /** A folder that had no skills may have some now. */
  lookAgain(): void {
    this.#looked.clear();
  }

  /** After trust has been settled anew. */
  reload(): Promise<Shelf> {
    [this.#trusted, this.#isReloaded] = [undefined, true];
    return this.refresh();
  }

  async #read(): Promise<Shelf> {
    const context = this.#context;
    const { setup, workspace, cwd } = context;
    const places = [...skillPlaces(setup, await pluginsOf(context)), ...packagePlaces(context)];
    const reading = places.map((place) => {
      const handed = place.scope === 'project' ? (setup.handover.get(place.path) as Found[] | undefined) : undefined;
      setup.handover.delete(place.path);
      return handed ?? findIn(place, workspace, setup);
    });
    const all = (await Promise.all(reading)).flat();
    // A confined command can write a package's skill, so trust that was given at the start is not about that.
    const vouched = all.filter(({ place }) => this.#isReloaded || !place.package);
    const trusted = this.#trusted ?? new Set(vouched.flatMap(trustItems).filter(setup.isTrusted));
    this.#trusted = trusted;
    // A link must not bring in a file that a rule keeps from the model.
    const isHidden = context.gate.hiddenUnder(cwd);
    const shelf = shelve(
      all.filter(({ path, realPath }) => path === realPath || !isHidden(realPath)),
      (item) => trusted.has(item),
      setup,
    );

    for (const { path, fault, place } of shelf.broken) {
      // The question about trust has named those, unless they are a package's.
      if (place.package || !fault.endsWith(UNTRUSTED))
        context.ui.warnOnce(`${displayPath(path, cwd)} is left out: ${fault}.`);
    }
    context.catalogue.offer('skills', { commands: commandsFor(shelf.skills, context) });
    return shelf;
  }
}

const create = (context: Context): Catalogue => new Catalogue(context);

export const catalogueOf = (context: Context): Catalogue => context.service(CATALOGUE) ?? context.once(create);

/** A built-in command keeps its name, and the skill is then `/skill:name`. */
export function typedNames(context: Context): (skill: Skill) => string {
  const others = context.catalogue.commands().filter(({ isSkill }) => !isSkill);
  const taken = new Set(others.flatMap(({ name, aliases = [] }) => [name, ...aliases]));
  return ({ name }) => (taken.has(name) ? `skill:${name}` : name);
}

function commandsFor(skills: readonly Skill[], context: Context): Command[] {
  const typedName = typedNames(context);
  return skills
    .filter(({ isForUser }) => isForUser)
    .map((skill) => ({
      name: typedName(skill),
      aliases: skill.aliases,
      description: oneLine(skill.description, 100),
      argumentHint: skill.argumentHint,
      isSkill: true,
      run: bound(async (args, context) => (await import('./command.ts')).runSkill(skill.name, args, context)),
    }));
}
