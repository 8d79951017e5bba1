import type { FileChange } from '../../core/changes.ts';
import type { Context } from '../../core/extension.ts';
import { displayPath } from '../../core/paths.ts';
import type { CheckRun } from '../../core/receipt.ts';
import { isCode, isInput, isWork } from './files.ts';
import { includes } from './includes.ts';

const RECORD = 'verify';
const VERSION = 1;

export interface Check {
  /** As it would be typed in the project folder. */
  command: string;
  kind: string;
  /** Its folder and its words, in each way to say them. */
  forms?: string[][];
  /** The package that it checks, if that is not the whole project. */
  folder?: string;
}

type Entry =
  | { type: 'changed'; files: FileChange[] }
  /** Several checks share an entry when their line failed, and so any of them may have. They saw `position` entries. */
  | { type: 'checked'; checks: Check[]; status: CheckRun['status']; position: number }
  /** A command ran that nothing watched. */
  | { type: 'unwatched' }
  /** Code, or with `isOfData` other input, was found to differ from what the checks so far had seen. */
  | { type: 'drifted'; isOfData?: boolean }
  /** All before it is accounted for. */
  | { type: 'closed' };

export interface Run extends CheckRun {
  /** No code is known to have changed since, though an unwatched command may have run. */
  seemsCurrent: boolean;
}

/** Whether `later` ran all that `earlier` did, so that its passing makes the earlier failure moot. */
const repeats = (later: Check, earlier: Check): boolean =>
  later.command === earlier.command ||
  (later.kind === earlier.kind &&
    !!later.forms?.some((wide) => earlier.forms?.some((narrow) => includes(wide, narrow))));

/** What has been changed and checked since the last receipt. It lives in the top session's log. */
export class Ledger {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  get position(): number {
    return this.#entries.length;
  }

  get isEmpty(): boolean {
    return this.#start === this.position;
  }

  get hasChanges(): boolean {
    return this.#entries.findLastIndex(({ type }) => type === 'changed') >= this.#start;
  }

  get isPartial(): boolean {
    return this.#entries.slice(this.#start).some(({ type }) => type === 'unwatched');
  }

  add(entry: Entry): void {
    if (entry.type === 'closed' && this.isEmpty) return;
    if (entry.type === 'unwatched' && this.#entries.at(-1)?.type === 'unwatched') return;
    this.#context.record(RECORD, { version: VERSION, ...entry });
  }

  addChanges(changes: readonly FileChange[]): void {
    const files = changes.filter(({ path }) => isWork(path, this.#context));
    if (files.length > 0) this.add({ type: 'changed', files });
    if (changes.some(({ path }) => !isWork(path, this.#context) && isInput(path, this.#context)))
      this.add({ type: 'drifted', isOfData: true });
  }

  /** The paths that are not as they were. One that was changed and changed back is not among them. */
  changed(since = this.#start): string[] {
    const net = new Map<string, FileChange>();
    for (const entry of this.#entries.slice(since)) {
      if (entry.type !== 'changed') continue;
      for (const file of entry.files) net.set(file.path, { ...file, before: (net.get(file.path) ?? file).before });
    }
    return [...net.values()].flatMap(({ path, before, after }) => (before === after ? [] : path));
  }

  changedCode(since?: number): string[] {
    return this.changed(since).filter((path) => isCode(path, this.#context));
  }

  names(paths: readonly string[]): string[] {
    return paths.map((path) => displayPath(path, this.#context.cwd)).sort();
  }

  /** The runs that no later one has made moot, in order. */
  runs(): Run[] {
    const entries = this.#entries;
    const drifted = entries.findLastIndex((entry) => entry.type === 'drifted' && !entry.isOfData);
    const doubted = entries.findLastIndex(({ type }) => type === 'drifted' || type === 'unwatched');
    const runs: Run[] = [];
    const [settled, masked, passed] = [new Set<string>(), new Set<string>(), [] as Check[]];
    for (const entry of entries.slice(this.#start).reverse()) {
      if (entry.type !== 'checked') continue;
      const { checks, status, position } = entry;
      const command = checks.map((check) => check.command).join(' && ');
      if (checks.every((check) => settled.has(check.command)) || (status === 'unknown' && masked.has(command)))
        continue;
      const seemsCurrent = drifted < position && this.changedCode(position).length === 0;
      const isCurrent =
        seemsCurrent && doubted < position && !this.changed(position).some((path) => isInput(path, this.#context));
      const isMended =
        status === 'failed' && !isCurrent && checks.every((check) => passed.some((later) => repeats(later, check)));
      if (isMended || (masked.has(command) && !seemsCurrent)) continue;
      // A masked run says less than an earlier one on the same code.
      const later = runs.findIndex((run) => run.command === command);
      if (later >= 0) runs.splice(later, 1);
      const folder = checks.length === 1 ? checks[0]?.folder : undefined;
      runs.unshift({ command, status, isCurrent, seemsCurrent, ...(folder && { folder }) });
      for (const check of checks) {
        (status === 'unknown' ? masked : settled).add(check.command);
        if (status === 'passed') passed.push(check);
      }
    }
    return runs;
  }

  get #entries(): readonly (Entry & { version: number })[] {
    return this.#context.records(RECORD) as (Entry & { version: number })[];
  }

  /** What a newer release wrote can't be read, so the account starts after it. */
  get #start(): number {
    return this.#entries.findLastIndex(({ type, version }) => type === 'closed' || version !== VERSION) + 1;
  }
}
