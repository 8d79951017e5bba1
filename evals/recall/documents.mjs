import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';

export const PACKAGE = 'npm@10.9.2';

/** Fetches the package's documentation into `folder` once, and gives its path. */
export function fetchDocuments(folder) {
  const documents = join(folder, PACKAGE);
  if (existsSync(documents)) return documents;
  mkdirSync(folder, { recursive: true });
  const archive = execFileSync('npm', ['pack', PACKAGE, '--silent'], { cwd: folder, encoding: 'utf8' }).trim();
  execFileSync('tar', ['xzf', archive, 'package/docs/content'], { cwd: folder });
  renameSync(join(folder, 'package/docs/content'), documents);
  return documents;
}

const plain = (heading) => heading.replace(/\[(.*?)\]\(.*?\)/g, '$1').replaceAll('`', '');

export function assertLabelExists(label, documents) {
  const [file, heading] = label.split('#');
  const headings = readFileSync(join(documents, file), 'utf8').match(/(?<=^#+ ).*/gm);
  if (!headings.map(plain).includes(heading)) throw new Error(`${file} has no heading "${heading}".`);
}

/** Each command's page repeats the text of its options, so such a copy answers as well as the original. */
export function isAnswer(passage, label) {
  const [file, heading] = label.split('#');
  const headings = passage.heading.split(' > ');
  const isCopy = file === 'using-npm/config.md' && headings.at(-2) === 'Configuration';
  return headings.at(-1) === heading && (passage.file === file || isCopy);
}
