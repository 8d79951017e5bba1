// Which profiles a session has.

import type { Context, ServiceKey } from '../../../plugin/index.ts';
import { DefinitionSource, type Definitions } from '../../../plugin/settings.ts';
import { didYouMean, UsageError } from '../../../util/index.ts';
import type { Profile } from './profile.ts';
import { settingsOf } from './settings.ts';

const DEFAULT_TYPE = 'general-purpose';

export const PROFILE_FILES = new DefinitionSource(['agent'], async () => (await import('./profile.ts')).PROFILE_FORMAT);

export const PROFILES: ServiceKey<Profiles> = { name: 'agents.profiles', isInherited: true };

/** The profiles of a session and its children. */
export class Profiles {
  readonly #context: Context;
  #readFiles: ReturnType<typeof PROFILE_FILES.reader>;
  #found: Promise<Definitions<Profile>> | undefined;
  #builtIn: Promise<Profile[]> | undefined;

  constructor(context: Context) {
    this.#context = context;
    this.#readFiles = PROFILE_FILES.reader(context);
  }

  /** The user's own, in the order of their precedence. */
  found(): Promise<Definitions<Profile>> {
    this.#found ??= this.#read();
    return this.#found;
  }

  /** The files may have changed, and are read again when they are next needed. */
  expire({ withTrust = false } = {}): void {
    this.#found = undefined;
    if (withTrust) this.#readFiles = PROFILE_FILES.reader(this.#context);
  }

  /** One for each name. */
  async all(): Promise<Profile[]> {
    this.#builtIn ??= import('./built-in.ts').then(({ builtInProfiles }) => builtInProfiles());
    return usable([...(await this.found()).definitions, ...(await this.#builtIn)]);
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

  async #read(): Promise<Definitions<Profile>> {
    const given = Object.entries(settingsOf(this.#context).profiles).map(async ([name, fields]) => ({
      ...(await import('./profile.ts')).profileOf({ ...fields, name }, fields.prompt),
      isFromSettings: true,
    }));
    const [fromSettings, { definitions, broken }] = await Promise.all([Promise.all(given), this.#readFiles()]);
    return { definitions: [...fromSettings, ...definitions], broken };
  }
}

/** The first of each name. */
export function usable(profiles: readonly Profile[]): Profile[] {
  const names = new Set<string>();
  return profiles.filter(({ name }) => !names.has(name.toLowerCase()) && names.add(name.toLowerCase()));
}

const create = (context: Context): Profiles => new Profiles(context);

export const profilesOf = (context: Context): Profiles => context.service(PROFILES) ?? context.once(create);
