import { posix } from 'node:path';
import type { Host, Plugin, Setup } from '../../../plugin/index.ts';
import { type Broken, findDefinitions, OWN_FOLDER, type Place, placesOf } from '../../../plugin/settings.ts';
import { parseSkill, type Skill } from './skill.ts';

export type Found = Skill | Broken;

export const skillPlaces = (setup: Setup, plugins: readonly Plugin[]): Place[] =>
  placesOf(['skill', 'command'], setup, plugins);

export const findIn = (place: Place, host: Host, setup: Setup): Promise<Found[]> =>
  findDefinitions(place, host, setup, parseSkill);

export const ownSkillsFolder = ({ state, root }: Setup, scope: 'user' | 'project'): string =>
  posix.join(scope === 'user' ? state : posix.join(root, OWN_FOLDER), 'skills');
