// The user's settings, keys and definitions, as files.
export { assertNotLinked, editSettings, editSettingsIn, farHostOf } from '../config/edit.ts';
export { parseSettings, placeOfValue, readSaved, readSavedOn, readSettingsFile } from '../config/file.ts';
export {
  GUARD_EVENTS,
  HOOK_EVENTS,
  type HookEvent,
  type HookFunction,
  type HookInput,
  mentionsGuard,
} from '../config/hook-events.ts';
export { parseWithComments } from '../config/jsonc.ts';
export { keyPath, originsWithKeys, removeKeyFile, storedKey, storeKey } from '../config/keys.ts';
export { allowList, denyLists, type Layer, sourceThatSets } from '../config/layers.ts';
export { mergeLayers, OF_A_PROVIDER } from '../config/merge.ts';
export { mended } from '../config/miswritten.ts';
export { LOCAL_FILE, OWN_FILES, OWN_FOLDER, type Places, PROJECT_FILES, userSettingsPath } from '../config/places.ts';
export { SETTING_VARIABLES, SETTINGS_SCHEMA, type Settings } from '../config/schema.ts';
export { heeds } from '../config/scopes.ts';
export { readStored, writeStored } from '../config/stored.ts';
export { saveUserSettings } from '../config/template.ts';
export { hasBeenTrusted } from '../config/trust.ts';
export { shownSetting, shownText, shownValue } from '../secrets/settings.ts';
export {
  effortIn,
  flagIn,
  hooksInWords,
  modelInReach,
  splitDefinition,
  textIn,
  wordsIn,
} from './definitions/fields.ts';
export {
  type Broken,
  DEFINITION_FOLDERS,
  type DefinitionFile,
  findDefinitions,
  type Place,
  placesOf,
  trustItemsIn,
} from './definitions/find.ts';
