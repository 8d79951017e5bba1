import { posix } from 'node:path';
import { OWN_FOLDER } from '../../config/places.ts';
import type { Setup } from '../../core/extension.ts';
import type { Host } from '../../core/host.ts';
import type { Plugin } from '../../core/plugins.ts';
import { type Broken, findDefinitions, type Place, placesOf } from '../../tools/definitions/find.ts';
import { parseSkill, type Skill } from './skill.ts';

export type Found = Skill | Broken;

export const skillPlaces = (setup: Setup, plugins: readonly Plugin[]): Place[] =>
  placesOf(['skill', 'command'], setup, plugins);

export const findIn = (place: Place, host: Host, setup: Setup): Promise<Found[]> =>
  findDefinitions(place, host, setup, parseSkill);

export const ownSkillsFolder = ({ state, root }: Setup, scope: 'user' | 'project'): string =>
  posix.join(scope === 'user' ? state : posix.join(root, OWN_FOLDER), 'skills');
