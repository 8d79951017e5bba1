// Which profiles a session has, and what in a project's waits for trust.

import { type Context, type Host, type Plugin, pluginsOf, type ServiceKey, type Setup } from '../../../plugin/index.ts';
import {
  type Broken,
  findDefinitions,
  hasBeenTrusted,
  hooksInWords,
  mentionsGuard,
  type Place,
  placesOf,
  trustItemsIn,
} from '../../../plugin/settings.ts';
import { didYouMean, displayPath, hashOf, hostPath, UsageError } from '../../../util/index.ts';
import { type Profile, parseProfile, profileOf } from './profile.ts';
import { settingsOf } from './settings.ts';

const DEFAULT_TYPE = 'general-purpose';
const UNTRUSTED = 'which needs trust';
const PRECEDENCE: Place['scope'][] = ['project', 'user', 'plugin'];

type Found = Profile | Broken;

export const agentPlaces = (setup: Setup, plugins: readonly Plugin[]): Place[] =>
  placesOf(['agent'], setup, plugins).sort((a, b) => PRECEDENCE.indexOf(a.scope) - PRECEDENCE.indexOf(b.scope));

export async function findProfiles(place: Place, host: Host, setup: Setup): Promise<Found[]> {
  const found = await findDefinitions(place, host, setup, parseProfile);
  // Collections of agents come with one.
  return found.filter((one) => !('fault' in one && /^readme\.md$/i.test(hostPath.basename(one.path))));
}

function trustItems(found: Found): { link?: string; hooks?: string } {
  const file = 'fault' in found ? found : found.file;
  const hooks = 'fault' in found || file?.place.scope !== 'project' ? undefined : found.hooks;
  const digest = (): string => hashOf(JSON.stringify(hooks)).slice(0, 16);
  return {
    link: file?.outside && `a link to ${file.outside}`,
    hooks: hooks ? `${hostPath.basename(file?.path ?? '')} ${hooksInWords(hooks)} (${digest()})` : undefined,
  };
}

const itemsOf = (found: Found): string[] => Object.values(trustItems(found)).filter((item) => item !== undefined);

export function needsTrust(host: Host, setup: Setup): Promise<Record<string, string[]>> {
  return trustItemsIn(agentPlaces(setup, []), setup, (place) => findProfiles(place, host, setup), itemsOf);
}

/** What is left of it in force. */
export function asTrusted(found: Found, isTrusted: (item: string) => boolean, setup: Setup): Found {
  const { link, hooks } = trustItems(found);
  const file = 'fault' in found ? found : found.file;
  if (file && link && !isTrusted(link))
    return { ...file, fault: `it leads out of the project, to ${file.outside}, ${UNTRUSTED}` };
  if ('fault' in found || !hooks || isTrusted(hooks)) return found;
  if (file && mentionsGuard(JSON.stringify(found.hooks)) && hasBeenTrusted(setup))
    return { ...file, fault: `it has a guard, ${UNTRUSTED}` };
  return { ...found, hooks: undefined, flaws: [...found.flaws, `it has hooks, ${UNTRUSTED}`] };
}

export const PROFILES: ServiceKey<Profiles> = { name: 'agents.profiles', isInherited: true };

/** The profiles of a session and its children. */
export class Profiles {
  readonly #context: Context;
  readonly #warned = new Set<string>();
  /** Fixed when trust is settled, so that a profile which the model writes later gains no hooks. */
  #trusted: Set<string> | undefined;
  #found: Promise<Found[]> | undefined;
  #builtIn: Promise<Profile[]> | undefined;

  constructor(context: Context) {
    this.#context = context;
  }

  /** The user's own, in the order of their precedence. */
  found(): Promise<Found[]> {
    this.#found ??= this.#read();
    return this.#found;
  }

  /** The files may have changed, and are read again when they are next needed. */
  expire({ withTrust = false } = {}): void {
    this.#found = undefined;
    if (withTrust) this.#trusted = undefined;
  }

  /** One for each name. */
  async all(): Promise<Profile[]> {
    this.#builtIn ??= import('./built-in.ts').then(({ builtInProfiles }) => builtInProfiles());
    return usable([...(await this.found()), ...(await this.#builtIn)]);
  }

  /** Rejects when there is none. */
  async named(given = DEFAULT_TYPE): Promise<Profile> {
    const wanted = (given.trim() || DEFAULT_TYPE).toLowerCase().replaceAll(' ', '-');
    const among = (profiles: Profile[]): Profile | undefined =>
      profiles.find(({ name }) => name.toLowerCase() === wanted) ??
      profiles.find(({ name }) => name.toLowerCase().endsWith(`:${wanted}`));
    const known = among(await this.all());
    if (known) return known;
    // It may have been written a moment ago.
    this.expire();
    const profiles = await this.all();
    const names = profiles.map(({ name }) => name);
    const late = among(profiles);
    if (late) return late;
    throw new UsageError(
      `There is no agent type ${given}.${didYouMean(given, names) || ` The types are ${names.join(', ')}.`}`,
    );
  }

  async #read(): Promise<Found[]> {
    const context = this.#context;
    const { setup, workspace, cwd } = context;
    const all: Found[] = Object.entries(settingsOf(context).profiles).map(([name, fields]) => ({
      ...profileOf({ ...fields, name }, fields.prompt),
      isFromSettings: true,
    }));
    const reading = agentPlaces(setup, await pluginsOf(context)).map((place) => {
      const handed = setup.handover.get(place.path) as Found[] | undefined;
      setup.handover.delete(place.path);
      return handed ?? findProfiles(place, workspace, setup);
    });
    all.push(...(await Promise.all(reading)).flat());
    const trusted = this.#trusted ?? new Set(all.flatMap(itemsOf).filter(setup.isTrusted));
    this.#trusted = trusted;
    // A link must not bring in a file that a rule keeps from the model.
    const isHidden = context.gate.hiddenUnder(cwd);
    const found = all
      .filter(
        (one) => 'fault' in one || !one.file || one.file.path === one.file.realPath || !isHidden(one.file.realPath),
      )
      .map((one) => asTrusted(one, (item) => trusted.has(item), setup));
    for (const one of found) {
      // The question about trust has named those.
      if (!('fault' in one) || one.fault.endsWith(UNTRUSTED) || this.#warned.has(one.path + one.fault)) continue;
      this.#warned.add(one.path + one.fault);
      context.ui.warn(`${displayPath(one.path, cwd)} is left out: ${one.fault}.`);
    }
    return found;
  }
}

/** The first of each name. */
export function usable(found: readonly Found[]): Profile[] {
  const names = new Set<string>();
  return found.filter(
    (one): one is Profile =>
      !('fault' in one) && !names.has(one.name.toLowerCase()) && !!names.add(one.name.toLowerCase()),
  );
}

const create = (context: Context): Profiles => new Profiles(context);

export const profilesOf = (context: Context): Profiles => context.service(PROFILES) ?? context.once(create);
