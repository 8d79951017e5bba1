// From what was asked for to a list of items.

import { posix } from 'node:path';
import { decodeText, locate, notFound, ripgrep } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { depthFault, formatBytes, globMatcher, type Infer, tryParseJson, UsageError } from '../../../util/index.ts';
import { type Batch, batchesOf } from './ledger.ts';
import type { BATCH_INPUT } from './work.ts';

export type BatchInput = Infer<typeof BATCH_INPUT>;

const DEFAULT_CONCURRENCY = 8;
const MAX_ITEMS = 100_000;
const MAX_LIST_BYTES = 16 * 1024 * 1024;
const CODE_FENCE = /^```\w*[ \t]*$/gm;
const PLACEHOLDER = /\{\{\s*item\s*\}\}|\{item\}/g;

export const promptFor = (template: string, item: string): string => template.replace(PLACEHOLDER, () => item);

export function checkInput({ prompt = '', items, items_file: file, glob }: BatchInput): void {
  if (prompt.search(PLACEHOLDER) === -1) throw new UsageError('The prompt must have {item} where each item goes.');
  if (!items?.length && !file && !glob) throw new UsageError('There are no items: give a list, a file or a glob.');
}

export interface Sources {
  /** The session whose files a glob is matched against. */
  project?: Context;
  /** The user has named the file of items, so it is on this machine. */
  isTyped?: boolean;
}

/** An item that is given twice is done once. */
export async function planBatch(
  input: BatchInput,
  context: Context,
  { project = context, isTyped }: Sources = {},
): Promise<Batch> {
  const { prompt = '', items: listed = [], items_file: file, glob, concurrency = DEFAULT_CONCURRENCY } = input;
  const all = [
    listed,
    file ? await itemsIn(file, isTyped ? onThisMachine(context) : context) : [],
    glob ? await filesFitting(glob, project) : [],
  ].flat();
  const items = [...new Set(all.filter((item) => item.trim() !== ''))];
  if (items.length === 0) throw new UsageError(`There are no items${file || glob ? ` in ${file || glob}` : ''}.`);
  if (items.length > MAX_ITEMS) throw new UsageError(`A batch can have ${MAX_ITEMS} items at most.`);
  const id = `batch-${batchesOf(context).size + 1}`;
  const inWorktree = input.isolation === 'worktree' || undefined;
  return {
    plan: { id, template: prompt, items, type: input.subagent_type, inWorktree, concurrency },
    outcomes: new Map(),
  };
}

function onThisMachine(context: Context): Context {
  const { remote } = context.setup;
  if (!remote) return context;
  return Object.create(context, { workspace: { value: context.local }, cwd: { value: remote.localCwd } });
}

/** One a line, as `find -print0` gives them, or a JSON list. */
async function itemsIn(path: string, context: Context): Promise<string[]> {
  const location = await locate(path, context);
  const { label, realPath } = location;
  const info = await context.workspace.stat(realPath);
  if (!info) throw new UsageError((await notFound(location, context)).message);
  if (info.kind !== 'file') throw new UsageError(`${label} is not a file.`);
  if (info.size > MAX_LIST_BYTES) throw new UsageError(`${label} is over ${formatBytes(MAX_LIST_BYTES)}.`);
  const text = (await decodeText(await context.workspace.readFile(realPath)))?.text;
  if (text === undefined) throw new UsageError(`${label} is not text.`);

  // Its items go into prompts without passing through a result.
  const bare = context.secrets.maskFile(realPath, text).text.replace(CODE_FENCE, '');
  // A list with a slip in it must not be taken for lines, each of which would start an agent.
  const isJson = /\.jsonc?$/i.test(path) || /^\s*\[[ \t]*[\r\n]/.test(bare);
  const list = isJson
    ? (await import('../../../plugin/settings.ts')).parseWithComments(label, bare)
    : tryParseJson(bare);
  const tooDeep = depthFault(list);
  if (tooDeep) throw new UsageError(`${label} ${tooDeep}.`);
  if (Array.isArray(list)) return list.map((item) => (typeof item === 'string' ? item : JSON.stringify(item)));
  if (isJson) throw new UsageError(`${label} must hold one JSON list.`);
  return bare.split(/[\r\n\0]/).map((line) => line.trim());
}

/** Of the project's files that git does not ignore and no rule hides. */
async function filesFitting(glob: string, context: Context): Promise<string[]> {
  const { cwd, signal } = context;
  const pattern = glob.startsWith(`${cwd}/`) ? glob.slice(cwd.length + 1) : glob.replace(/^\.\//, '');
  const fits = await globMatcher([glob.includes('/') ? pattern : `**/${pattern}`]);
  const isHidden = context.gate.hiddenUnder(cwd);
  const found: string[] = [];
  const onLine = (path: string): boolean =>
    !fits(path) || isHidden(posix.join(cwd, path)) || found.push(path) <= MAX_ITEMS;
  const { timedOut } = await ripgrep({ args: ['--files'], target: '.', cwd, signal, onLine }, context);
  signal.throwIfAborted();
  if (timedOut) throw new Error(`Listing the files for ${glob} took too long.`);
  return found.sort();
}
