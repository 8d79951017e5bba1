// What a small model would otherwise guess: which files there are, and what the named ones hold.

import { posix } from 'node:path';
import { locate, ripgrep } from '../../../plugin/files.ts';
import { type Context, textOf } from '../../../plugin/index.ts';
import { decodeSaved } from '../../../util/index.ts';

const MAX_KNOWN_FILES = 2000;
const MAX_LISTED_CHARS = 600;
const MAX_TOP_FILES = 20;
const MAX_SHOWN_FILES = 3;
const MAX_SHOWN_BYTES = 3000;

export async function projectFiles(context: Context): Promise<string[]> {
  const { cwd, signal } = context;
  const isHidden = context.gate.hiddenUnder(cwd);
  const paths: string[] = [];
  const onLine = (path: string): boolean => isHidden(posix.join(cwd, path)) || paths.push(path) < MAX_KNOWN_FILES;
  await ripgrep({ args: ['--files'], target: '.', cwd, signal, onLine }, context).catch(() => {});
  return paths.sort();
}

/** All of them where that is short, and otherwise the top level. */
export function listingOf(paths: readonly string[]): string {
  if (paths.length === 0) return 'The project has no files yet.';
  const all = paths.join(', ');
  if (all.length <= MAX_LISTED_CHARS) return `The project's files: ${all}`;
  // After a folder's name, a small model takes the next ones to be in it.
  const folders = new Set(paths.flatMap((path) => /^[^/]*\//.exec(path)?.[0] ?? []));
  const files = paths.filter((path) => !path.includes('/')).slice(0, MAX_TOP_FILES);
  const top = `${[...files, ...folders].join(', ')}, `;
  return `Some of the project's files and folders: ${top.slice(0, Math.max(0, top.lastIndexOf(', ', MAX_LISTED_CHARS)))}`;
}

/** The files that `text` names, by path or by a name that only one has. One with no dot needs a capital: `Makefile`. */
export function namedIn(text: string, paths: readonly string[]): string[] {
  const words = new Set(text.match(/(?<![@\w./-])(?:[\w./-]*\w\.\w+|(?:[\w.-]+\/)*[A-Z]\w+)/g));
  const named = [...words].flatMap((word) => {
    const matches = paths.includes(word) ? [word] : paths.filter((path) => path.endsWith(`/${word}`));
    return matches.length === 1 ? matches : [];
  });
  return named.slice(0, MAX_SHOWN_FILES);
}

/** Reads a short file of the project for the model, through the gate, unless it has seen it. Says whether it did. */
export async function showUnseen(path: string, context: Context): Promise<boolean> {
  const realPath = await shortFile(path, context);
  if (!realPath || context.log.seenHash(realPath)) return false;
  const { outcome, message } = await context.callTool('Read', { file_path: path });
  if (outcome === 'ok') context.note('file', `${path} holds:\n${fenced(textOf(message.content))}\n`, message.seen);
  return outcome === 'ok';
}

/** A short file as the model's edit has left it. */
export async function edited(path: string, context: Context): Promise<string | undefined> {
  const realPath = await shortFile(path, context);
  return realPath && `It now holds:\n${fenced(decodeSaved(await context.workspace.readFile(realPath)).trimEnd())}`;
}

const fenced = (text: string): string => `\`\`\`\n${text}\n\`\`\``;

async function shortFile(path: string, context: Context): Promise<string | undefined> {
  const { realPath } = await locate(path, context);
  const info = await context.workspace.stat(realPath);
  return realPath.startsWith(`${context.cwd}/`) && info?.kind === 'file' && info.size <= MAX_SHOWN_BYTES
    ? realPath
    : undefined;
}
