import type { JsonObject } from '../util/index.ts';

export interface FileDiff {
  path: string;
  change: 'created' | 'edited' | 'deleted';
  added: number;
  removed: number;
  /** Unified hunks, each starting with its `@@` line. */
  patch: string;
  /** The patch is only the start of a longer one. */
  isCut?: boolean;
}

export type Tone = 'muted' | 'accent' | 'good' | 'warn' | 'bad';

/** Something to show a person, as data. Each front end draws it in its own way. */
export type View =
  | {
      kind: 'text';
      text: string;
      /** One for each line, where colours can be had. */
      tones?: (Tone | undefined)[];
      /** A line that is too long is cut, not wrapped. */
      isClipped?: boolean;
    }
  | { kind: 'markdown'; text: string }
  | { kind: 'table'; title?: string; rows: string[][] }
  | { kind: 'diff'; files: FileDiff[] };

/** A button that runs a command. With `isDraft`, the command is left for the user to finish. */
export interface CardAction {
  label: string;
  command: string;
  isDraft?: boolean;
}

export interface CardItem {
  text: string;
  detail?: string;
  /** A heading, which neighbours share. */
  group?: string;
  status?: 'pending' | 'active' | 'done';
  actions?: CardAction[];
}

/** A feature's standing state, with the commands that manage it. */
export interface Card {
  title: string;
  status?: { text: string; tone: Tone };
  text?: string;
  /** `share` is from 0 to 1. */
  meters?: { label: string; text: string; share: number }[];
  items?: CardItem[];
  actions?: CardAction[];
}

export interface Choice {
  value: string;
  label: string;
  detail?: string;
  preview?: string;
}

export interface InputOptions {
  initial?: string;
  /** Keeps what is typed off the screen. */
  secret?: boolean;
  /** A whole document, for which the front end opens an editor. */
  isLong?: boolean;
  /** Dismisses the question, when the answer has come another way. */
  until?: AbortSignal;
}

/** A call that is itself a question, for a client that has its own dialog for that tool. */
export interface HandedCall {
  callId?: string;
  tool: string;
  input: JsonObject;
}

/** The input with the person's answers in it, or why they declined. */
export type HandedBack = { input: JsonObject } | { refusal: string };

/** Questions that a front end can put to a person. `undefined` means that it was dismissed. */
export interface Questions {
  /** Nobody is there, though a pipe may hold the answer to an `input`. */
  isUnattended?: boolean;
  select(title: string, choices: readonly Choice[], signal: AbortSignal): Promise<string | undefined>;
  confirm(question: string, signal: AbortSignal): Promise<boolean | undefined>;
  input(title: string, options: InputOptions, signal: AbortSignal): Promise<string | undefined>;
  handOver?(call: HandedCall, signal: AbortSignal): Promise<HandedBack>;
}

/** How extensions talk to people, whatever the front end. With nobody there, every question is dismissed at once. */
export interface Ui {
  /** Whether anyone can answer a question. */
  readonly interactive: boolean;
  show(view: View | string): void;
  warn(text: string): void;
  /** For a fault in the set-up, which would otherwise be told each time that it is met. */
  warnOnce(text: string): void;
  select(title: string, choices: readonly Choice[]): Promise<string | undefined>;
  confirm(question: string): Promise<boolean>;
  input(title: string, options?: InputOptions): Promise<string | undefined>;
  /** `undefined` when the front end takes no calls, and the tool must ask for itself. */
  handOver(call: HandedCall): Promise<HandedBack | undefined>;
  /** A few words of status. `undefined` removes it. */
  badge(id: string, text: string | undefined): void;
  /** How far a long wait has come. `undefined` says that it is over. */
  progress(text: string | undefined): void;
  /** What the session is working on, for the title of its window. `undefined` takes that back. */
  doing(text: string | undefined): void;
  /** A view that stays in sight. `undefined` removes it. */
  panel(id: string, view: View | undefined): void;
  /** For front ends with room beside the conversation, where it takes the place of the panel with its id. */
  card(id: string, card: Card | undefined): void;
}

/** A view as plain text, for front ends that draw nothing. */
export function viewText(view: View): string {
  if (view.kind === 'diff') return view.files.map((file) => `${file.path}\n${file.patch}`).join('\n');
  if (view.kind !== 'table') return view.text;
  const widths: number[] = [];
  for (const row of view.rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  const lines = view.rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  return [...(view.title ? [view.title] : []), ...lines].join('\n');
}
