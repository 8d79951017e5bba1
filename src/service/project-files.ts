// What front ends need of the project to complete `@` mentions and to take pasted images.
import { posix } from 'node:path';
import type { Context } from '../core/context.ts';
import type { ImagePart } from '../core/messages.ts';

export { attachMentions } from '../runtime/mentions.ts';

const MAX_PATHS = 200_000;

/** The project's files, and its folders with a closing slash. What git ignores is left out. */
export async function listPaths(context: Context): Promise<string[]> {
  const { ripgrep } = await import('../tools/search/ripgrep.ts');
  const paths = new Set<string>();
  const onLine = (file: string): boolean => {
    for (let folder = posix.dirname(file); folder !== '.' && !paths.has(`${folder}/`); folder = posix.dirname(folder))
      paths.add(`${folder}/`);
    return paths.add(file).size < MAX_PATHS;
  };
  await ripgrep({ args: ['--files'], target: '.', cwd: context.cwd, signal: context.signal, onLine }, context);
  return [...paths].sort();
}

/** Rejects, with the reason, for bytes that no provider would take. */
export async function toImage(bytes: Uint8Array): Promise<ImagePart> {
  return (await (await import('../tools/files/image.ts')).fitImage(bytes)).part;
}
