import { loadSettings } from '../../src/config/load.ts';
import { placesOf } from '../../src/config/places.ts';

export { ASK, expectAnswer, expectFailure, runBare } from '../models/helpers.ts';

export const USER = '~/.harness-code/config.json';
export const SHARED = '.harness-code/config.json';
export const LOCAL = '.harness-code/config.local.json';

/** What a run in the project would load. */
export const load = (p, more = {}) =>
  loadSettings({
    places: placesOf(p.cwd, p.cleanEnv),
    env: {},
    overrides: {},
    readFiles: true,
    trust: false,
    extensionKeys: {},
    ...more,
  });
