import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { sleep } from '../core/async.ts';
import type { JsonObject } from '../core/json.ts';
import { sniffUnicode } from '../core/unicode.ts';
import { makePrivateFolder, realPathOf, unlessAbsent, writeWhole } from '../host/files.ts';
import { takeLock } from '../host/lock.ts';
import { checkSettings, parseSettings, readSettingsFile } from './file.ts';
import type { Places } from './places.ts';
import { SETTINGS_SCHEMA, SETTINGS_VERSION } from './schema.ts';

const LOCK_TRIES = 100;
const LOCK_PAUSE_MS = 20;

/** The keys that lead to a value, and the value. `undefined` removes it. */
export type SettingChange = [path: string[], value: unknown];

/**
 * Changes values in a settings file, and keeps its comments, layout and encoding. `changesFor` sees the file as it is
 * under the lock. A file that does not parse, or would no longer be valid, is left as it is.
 */
export async function editSettings(path: string, changesFor: (values: JsonObject) => SettingChange[]): Promise<void> {
  makePrivateFolder(dirname(path));
  const release = await lock(path);
  try {
    const file = await readSettingsFile(path);
    let text = file?.text.trim() ? file.text : `{\n  "version": ${SETTINGS_VERSION}\n}\n`;
    const formattingOptions = { insertSpaces: !/^\t/m.test(text), tabSize: /^ +/m.exec(text)?.[0].length ?? 2 };
    for (const [keys, value] of changesFor(file?.values ?? {}))
      text = applyEdits(text, modify(text, keys, value, { formattingOptions }));
    await checkSettings(await parseSettings(path, text), SETTINGS_SCHEMA);
    writeWhole(
      path,
      encodedLike(
        unlessAbsent(() => readFileSync(path)),
        text,
      ),
      file ? undefined : 0o600,
    );
  } finally {
    release();
  }
}

async function lock(path: string): Promise<() => void> {
  for (let tries = 1; ; tries += 1) {
    const taken = takeLock(`${path}.lock`);
    if (typeof taken === 'function') return taken;
    if (tries === LOCK_TRIES) throw new Error(`${path} is being changed by process ${taken}. Try again.`);
    await sleep(LOCK_PAUSE_MS);
  }
}

function encodedLike(original: Uint8Array | undefined, text: string): Uint8Array {
  const { encoding = 'utf-8', bomLength = 0 } = (original && sniffUnicode(original)) ?? {};
  const bytes = Buffer.from(bomLength > 0 ? `\ufeff${text}` : text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** A cloned project could make its file a link to the user's own. */
export function assertNotLinked(path: string, { root, state }: Pick<Places, 'root' | 'state'>): void {
  if (path.startsWith(root) && dirname(path) !== state && realPathOf(path) !== path)
    throw new Error(`${path} is a link, and was left as it is.`);
}

export function keepOutOfGit(path: string): void {
  const [name, ignoreFile] = [basename(path), join(dirname(path), '.gitignore')];
  if (realPathOf(ignoreFile) !== ignoreFile) return;
  const text = unlessAbsent(() => readFileSync(ignoreFile, 'utf8')) ?? '.gitignore\n';
  if (!text.split(/\r?\n/).includes(name)) writeWhole(ignoreFile, `${text}${/[^\n]$/.test(text) ? '\n' : ''}${name}\n`);
}
