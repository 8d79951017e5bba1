import { chmodSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { StartingFile } from '../../../features/safety/checkpoints/start.ts';

/** No checkpoint holds these, so the copy links to the project's own, which the sandbox keeps read-only. */
const BORROWED = ['.git', 'node_modules', '.venv', 'venv', 'vendor'];

/** Makes the folder `copy` from `files`, and gives the names of those that have no content. */
export async function writeCopy(files: AsyncIterable<StartingFile>, project: string, copy: string): Promise<string[]> {
  const missing: string[] = [];
  const links = new Map<string, string>();
  mkdirSync(copy, { recursive: true });
  for await (const { name, kind, mode, content } of files) {
    const path = join(copy, name);
    mkdirSync(kind === 'folder' ? path : dirname(path), { recursive: true });
    if (kind === 'folder') continue;
    if (!content) missing.push(name);
    else if (kind === 'link') links.set(path, Buffer.from(content).toString());
    else {
      writeFileSync(path, content);
      chmodSync(path, mode);
    }
  }
  for (const name of BORROWED)
    if (existsSync(join(project, name)) && !links.has(join(copy, name)))
      links.set(join(copy, name), join(project, name));
  // Last, so that nothing is written through one.
  for (const [path, target] of links) if (!existsSync(path)) symlinkSync(target, path);
  return missing;
}
