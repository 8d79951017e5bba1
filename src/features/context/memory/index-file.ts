// MEMORY.md: the short list of a folder's memories that the model gets in every session. It needs no SQLite.

import type { Host } from '../../../plugin/index.ts';
import { decodeSaved, hashOf } from '../../../util/index.ts';
import type { MemoryFolder } from './folder.ts';
import { KINDS } from './inputs.ts';
import { gistOf } from './memory.ts';
import { INDEX_FILE, isMemoryFile, statusesOf } from './paths.ts';

const BUDGET = 3000;
const GIST_CHARS = 110;
/** The latest this many, and those that are listed already, compete for the room. */
const CANDIDATES = 100;
const MAX_READ_BYTES = 256 * 1024;
const HEADER = /^<!-- (\d+) in all \((\w+)\).*-->\n/;
const OWN_LINE = /^(?:<!-- \d+ in all .*|- \[.*?\]\(.+?\.md\): .*|And \d+ more\.)(?:\n|$)/gm;

const checksumOf = (list: string): string => hashOf(list).slice(0, 8);

export const isAsWritten = (text: string): boolean => HEADER.exec(text)?.[2] === checksumOf(text.replace(HEADER, ''));

/** What somebody has written in it besides the list. */
export const notesIn = (text: string): string => text.replace(OWN_LINE, '').trim();

const namesIn = (text: string): string[] =>
  Array.from(text.matchAll(/^- \[.*?\]\((.+?)\.md\)/gm), ([, name = '']) => name);

export async function readIndex(folder: string, host: Host): Promise<string> {
  const path = `${folder}/${INDEX_FILE}`;
  const info = await host.stat(path);
  return info?.kind === 'file' && info.size <= MAX_READ_BYTES
    ? decodeSaved(await host.readFile(path)).replace(/\r\n?/g, '\n')
    : '';
}

/** What the user is like and has asked for comes first, and then the latest. */
export async function indexText(memoryFolder: MemoryFolder, host: Host): Promise<string> {
  const { names, total } = await memoryFolder.latest(CANDIDATES);
  const memories = await memoryFolder.readAll(
    new Set([...names, ...namesIn(await readIndex(memoryFolder.folder, host))]),
  );
  const rank = ({ kind }: (typeof memories)[number]): number => Math.min(KINDS.indexOf(kind), KINDS.indexOf('project'));
  const lines = memories
    .sort((a, b) => rank(a) - rank(b) || b.updatedAt - a.updatedAt)
    .map((memory) => `- [${memory.title.replace(/[[\]]/g, '')}](${memory.name}.md): ${gistOf(memory, GIST_CHARS)}`);
  const kept = linesWithin(BUDGET, lines);
  const more = total > kept.length ? [`And ${total - kept.length} more.`] : [];
  const list = [...kept, ...more, ''].join('\n');
  return `<!-- ${total} in all (${checksumOf(list)}). This list is rewritten from the files beside it: edit those. -->\n${list}`;
}

/** Whether files have come or gone, or it or a listed one has been edited, since the list was written. */
export async function isStale(text: string, folder: string, host: Host): Promise<boolean> {
  if (text !== '' && !isAsWritten(text)) return true;
  const entries = await host.list(folder).catch(() => []);
  const total = entries.filter(({ name, kind }) => kind !== 'folder' && isMemoryFile(name)).length;
  if (total !== Number(HEADER.exec(text)?.[1] ?? 0)) return true;
  const [index, ...listed] = await statusesOf(
    [INDEX_FILE, ...namesIn(text).map((name) => `${name}.md`)].map((name) => `${folder}/${name}`),
    host,
  );
  return listed.some((status) => !status || status.changedAt > (index?.changedAt ?? 0));
}

/** A memory goes to the model in a note, which it must not be able to end. */
export const escapeForNote = (text: string): string => text.replace(/<(?=\/?note\b)/gi, '&lt;');

/** For the model: with ids in place of links, and within `share` of the budget. */
export function indexForModel(text: string, scope: string, share: number): string[] {
  const lines = escapeForNote(text)
    .replace(HEADER, '')
    .replace(
      /\[(.{0,200}?)\]\((?:\.\/)?((?:[^)\n]|\([^()\n]{0,255}\)){1,255}?)\.md\)/g,
      (_link, title, name) => `${scope}/${name} (${title})`,
    )
    .split('\n')
    .filter((line) => line.trim() !== '');
  const kept = linesWithin(BUDGET * share * 1.1, lines);
  return kept.length < lines.length ? [...kept, 'And more.'] : kept;
}

/** As many whole lines as fit that many bytes. */
function linesWithin(budget: number, lines: readonly string[]): string[] {
  let room = budget;
  return lines.filter((line) => {
    room -= Buffer.byteLength(line) + 1;
    return room >= 0;
  });
}
