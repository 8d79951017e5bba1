import type { MaybePromise } from './async.ts';
import type { Checkup, Finding } from './checkup.ts';
import type { ChildOptions, Terms } from './children.ts';
import type { Ending, Entry, LoggedEvent, Outcome, Replacement, ReplyRecord, ResultRecord } from './events.ts';
import type { Advice, Clearance, Concern, Decision, Intent, PermissionMode, Ruling } from './gate.ts';
import type { Host } from './host.ts';
import type { JsonObject } from './json.ts';
import type { Content, SeenFile, UserPart } from './messages.ts';
import type { Model, ModelError, ToolDeclaration } from './model.ts';
import type { Offer } from './offers.ts';
import type { Plugin } from './plugins.ts';
import type { Receipt } from './receipt.ts';
import type { Remote } from './remote.ts';
import type { Schema } from './schema.ts';
import type { FileScope } from './scopes.ts';
import type { SecretFilter } from './secrets.ts';
import type { Tool, ToolOutput } from './tool.ts';
import type { Choice, Ui } from './ui.ts';
import type { Usage } from './usage.ts';

export interface TurnResult extends Ending {
  sessionId: string;
  /** The final answer, or as much of it as there was. */
  text: string;
  usage: Usage;
  /** Absent when the model has no known price. */
  costUsd?: number;
  /** Absent when no file is known to have changed. */
  receipt?: Receipt;
}

/** With no ending, the turn is done. */
export type TurnWork = () => Promise<Ending | undefined>;

export interface SideRequest {
  prompt: string | Content[];
  system?: string;
  /** The small model by default. */
  model?: 'main' | 'small';
  maxOutputTokens?: number;
  /** For all tries together. */
  timeoutMs?: number;
  /** Stops this request alone. An interrupt always does. */
  signal?: AbortSignal;
}

/** Names a contract that one extension provides and others use, so that neither imports the other. */
export interface ServiceKey<T> {
  readonly name: string;
  /** @internal Child sessions that provide none get their parent's. */
  readonly isInherited?: boolean;
  /** Never set; it carries the type. */
  readonly contract?: T;
}

/** One source of settings, with only those of its values that are in force. */
export interface SettingsLayer {
  /** A path, or a flag. */
  source: string;
  scope: 'user' | 'project' | 'local' | 'run';
  /** Claude Code's files are read, never written. */
  isClaudes: boolean;
  values: JsonObject;
}

/** @internal One thing that an extension has found in the user's set-up. It holds no secret. */
export interface InventoryItem {
  /** Such as `skill` or `MCP server`. */
  kind: string;
  name: string;
  /** Where it is defined. */
  source: string;
  detail?: string;
  /** Why it does not work. */
  fault?: string;
}

/** Where things are, and whose files count. */
export interface Setup {
  cwd: string;
  /** Where the project's settings are. */
  root: string;
  /** @internal The top of the project's repository, or with none the project. */
  top: string;
  home: string;
  state: string;
  /** @internal Claude Code's folder for this user. */
  claude: string;
  /** @internal With this, the project's folders are on that machine, and the user's on this one. */
  remote?: Remote;
  /** The project and the added folders. */
  folders: readonly string[];
  readsUserFiles: boolean;
  /** @internal Whose files are left out even so. */
  skippedScopes?: readonly FileScope[];
  env: Readonly<Record<string, string | undefined>>;
  /** @internal Lowest first. Unlike `settings`, they are read again for a `reload`. Empty in `needsTrust`. */
  layers: readonly SettingsLayer[];
  /** @internal By file, the keys that are off until the project is trusted. Read again as `layers` are. */
  awaitingTrust: Readonly<Record<string, readonly string[]>>;
  /** Whether the user has trusted this, out of what `needsTrust` listed. */
  isTrusted(item: string): boolean;
  /** @internal What `needsTrust` has read, under keys of its own, for the `load` or `reload` that follows. */
  handover: Map<unknown, unknown>;
}

/** A session, as its tools, commands and hooks see it. */
export interface Context {
  readonly sessionId: string;
  /** @internal What tells a hook, a command or a server which session runs it, under Claude Code's names. */
  sessionVariables(): Record<string, string>;
  /** 0, or how many sessions lie above this child. */
  readonly depth: number;
  /** @internal The `type` that a child was started with. */
  readonly agentType: string | undefined;
  /** @internal Where the log is or will be, if it is kept. */
  readonly logPath: string | undefined;
  /** The tool that is given this was called by an extension, and the model will not see its result. */
  readonly isAside: boolean;
  /** The project folder, with links resolved. */
  readonly cwd: string;
  /** A private folder on the workspace that needs no approval. */
  readonly scratch: string;
  /** Where the project is. */
  readonly workspace: Host;
  /** Where the harness itself runs. */
  readonly local: Host;
  readonly settings: Readonly<JsonObject>;
  readonly model: Model;
  /** The one that side requests go to. */
  readonly smallModel: Model;
  /** @internal */
  readonly setup: Setup;
  /** The sequence number of the latest event in the log. */
  readonly position: number;
  readonly mode: PermissionMode;
  /** Aborts when the running turn is interrupted. Between turns, it aborts when the session closes. */
  readonly signal: AbortSignal;
  readonly ui: Ui;
  /** @internal Results and notes go through it anyway. A tool needs it only to mask text before cutting it. */
  readonly secrets: SecretFilter;

  history(): readonly Entry[];
  /** The history as it was at an earlier `position`. Like `events`, it reads the whole log. */
  historyAt(position: number): readonly Entry[];
  events(): LoggedEvent[];
  /** What every request starts with. Absent until the first turn. */
  preamble(): { system: string; tools: readonly ToolDeclaration[] } | undefined;
  /** @internal The hash of a file's content when the caller last read or wrote it. */
  seenHash(realPath: string): string | undefined;
  /** @internal Whether a `Read` of that file would run with no question. */
  readsFreely(file: { path: string; realPath: string }): Promise<boolean>;
  /** @internal Tells the files that a search of `root` must leave out. */
  hiddenUnder(root: string): (path: string) => boolean;
  /** @internal */
  deferredTools(): ToolDeclaration[];
  commands(): Command[];
  /** @internal */
  mentions(): Choice[];
  /** @internal Replaces what `owner` offers. A tool that comes after the first turn has begun is deferred. */
  offer(owner: string, offer: Offer | undefined): void;
  /** @internal Waits for those who may yet offer `name`, or with no name for all. */
  offered(name?: string): Promise<void>;
  /** @internal */
  inventory(): Promise<InventoryItem[]>;

  /** Tells the model something with the next request. */
  note(kind: string, text: string): void;
  /** @internal The files in `seen` then count as read. */
  note(kind: string, text: string, seen?: SeenFile[]): void;
  /** @internal For news that may be stale by the next request. `take` then gives its text, or nothing. */
  noteLater(kind: string, take: () => string | undefined): void;
  /** A note that is told again whenever it changes or drops out of the history. `undefined` ends that. */
  pin(kind: string, text: string | undefined): void;
  pinned(kind: string): string | undefined;
  replace(replacement: Replacement): void;
  /** Stores JSON data in the log, so that it survives a resume. */
  record(name: string, data: unknown): void;
  records(name: string): readonly unknown[];

  /** Starts another turn once the present one has finished well. */
  enqueueTurn(prompt: string | UserPart[]): void;
  /** @internal A turn in which `work` is done in place of asking the model. It is logged and undone like any other. */
  enqueueTurn(prompt: string | UserPart[], work?: TurnWork): void;
  /** @internal Starts a turn once the session has nothing else to do. `take` then gives its prompt, or nothing for none. */
  requestTurn(take: () => UserPart[] | undefined): void;
  /** @internal They hold until the function given back is called, or the running turn or the command's own is over. */
  applyTerms(terms: Terms): Promise<() => void>;
  /** @internal What `text` mentions with `@`, read through the gate. */
  attachments(text: string): Promise<UserPart[]>;
  /** @internal How the turn must end, if the budget has no room for another request. */
  limitReached(): Ending | undefined;
  /** Ends the turn when the present step is over. */
  endTurn(ending: Ending): void;
  /** Runs a child session that shares this one's gate, budget and abort signal. */
  spawn(options: ChildOptions): Promise<TurnResult>;
  /** One request with no tools, outside the conversation. */
  complete(request: SideRequest): Promise<string>;
  /** Calls a tool through the hooks and the gate. The model is not told. */
  callTool(name: string, input: JsonObject): Promise<ResultRecord>;

  /** @internal Puts a part of a running call to the gate, where the call can do without that part. */
  permit(part: Omit<Intent, 'callId'>): Promise<Decision>;

  /** @internal Runs a hook that a feature, not the loop, has occasion for. */
  runHooks<Name extends 'beforeCompact' | 'afterCompact'>(
    name: Name,
    event: HookTypes[Name][0],
  ): Promise<HookTypes[Name][1][]>;

  /** @internal What `create` returned the first time that this session was given it. */
  once<T>(create: (context: Context) => T): T;
  provide<T>(key: ServiceKey<T>, service: T): void;
  service<T>(key: ServiceKey<T>): T | undefined;
}

export type StartSource = 'startup' | 'resume' | 'clear' | 'fork';
/** `clear` and `resume` leave it for another session, and with `quit` the user leaves the terminal. */
export type CloseReason = 'clear' | 'resume' | 'quit' | 'other';

/** What each hook is given and may answer. */
export interface HookTypes {
  /** @internal Before each prompt and all its hooks: the time to finish loading what an interrupt cut short. */
  catchUp: [event: undefined, answer: never];
  /** Before the first turn, and again only if interrupted; in the terminal, as it opens. Commands alone set off none. */
  sessionStart: [event: { source: StartSource }, answer: never];
  /** The user has sent a prompt, steering, or a command that starts a turn. What is refused is dropped. */
  beforePrompt: [event: { prompt: readonly Content[] }, answer: { refuse: string }];
  beforeTurn: [event: { prompt: readonly Content[] }, answer: never];
  beforeRequest: [event: undefined, answer: { maxOutputTokens: number }];
  /** Retries are used up or would not help. Answer after changing what the server objected to. */
  requestFailed: [event: ModelError, answer: 'retry'];
  afterReply: [event: ReplyRecord, answer: never];
  beforeTool: [event: Intent, answer: { refuse: string; instead?: string } | { input?: JsonObject; advice?: Advice }];
  /** The call needs approval. An answer takes the person's place, within the limits of `Advice`. */
  beforeApproval: [event: Intent & Concern, answer: Ruling];
  /** A person is being asked to approve the call. Nothing waits for this hook. */
  approvalAsked: [event: Intent, answer: never];
  /** The call has been let through, and waits for this. `after` follows its `afterTool`, even on an interrupt. */
  beforeRun: [
    event: Intent & Omit<Clearance, 'allowed' | 'confined' | 'restrictions' | 'rewritten' | 'isByPerson'>,
    answer: {
      after(): Promise<void>;
      /** @internal The call's output, in place of running it. */
      instead?: ToolOutput;
      /** @internal Is told how the call came out, before any `afterTool`. */
      onSettled?(settlement: ToolOutput & { outcome: Outcome }): void;
    },
  ];
  /** Runs for every result but a skipped call's, refused and malformed ones included. Only those that ran have an `intent`. */
  afterTool: [
    event: ResultRecord & { input: JsonObject; intent?: Intent },
    answer: {
      append?: string;
      replace?: string | Content[];
      /** @internal A guard has not seen the output, so nothing of it is kept. */
      withhold?: true;
      /** @internal In place of the result's, once the model is told how those files have changed. */
      seen?: SeenFile[];
    },
  ];
  /** The model has answered with no calls. An answer goes to it as a note, and the turn goes on. */
  beforeStop: [event: ReplyRecord, answer: { continueWith: string }];
  afterTurn: [event: TurnResult, answer: never];
  /** The conversation is about to be summarised. */
  beforeCompact: [event: { trigger: 'manual' | 'auto'; focus: string }, answer: { refuse: string }];
  afterCompact: [event: { trigger: 'manual' | 'auto'; summary: string }, answer: never];
  /** Before `close`, in a session that has had its `sessionStart` and is no child. */
  sessionEnd: [event: { reason: CloseReason }, answer: never];
  /** The user's set-up may have changed on disk. */
  reload: [event: undefined, answer: never];
  close: [event: undefined, answer: never];
}

export type HookName = keyof HookTypes;

/** Hooks run in the order of their extensions. One that throws is reported, and in `beforeTool` refuses the call. */
export type Hooks = {
  // biome-ignore lint/suspicious/noConfusingVoidType: a hook with nothing to say need not return
  [Name in HookName]?: (event: HookTypes[Name][0]) => MaybePromise<HookTypes[Name][1] | undefined | void>;
};

export interface Command {
  /** Without the slash. */
  name: string;
  description: string;
  aliases?: readonly string[];
  argumentHint?: string;
  /** Runs at once, even during a turn. Otherwise it waits as a prompt would. */
  isImmediate?: boolean;
  /** @internal In place of `isImmediate`, where that depends on what is asked for. */
  isImmediateFor?(args: string, context: Context): boolean;
  /** @internal It is also `harness NAME …`, where it runs with no model if none is set up. */
  isSubcommand?: boolean;
  /** @internal As a subcommand it takes several `--host`, which the service `FLEET` then gives. */
  spreads?: boolean;
  /** @internal Has the subcommand's session stored, and says what its words mean there. */
  fromShell?(words: string[]): { words: string[]; resumes: boolean };
  /** @internal It sends the model the line as it was typed, with instructions beside it. */
  isSkill?: boolean;
  /** What may be shown and remembered of its arguments, where they can hold a secret. By default, all. */
  shownArguments?(args: string): string;
  run(args: string, context: Context): MaybePromise<void>;
}

/** A manifest that is cheap to import, and a `load` that is called only when needed. */
export interface Extension {
  name: string;
  /** @internal Changes with its code, so that its section of the prompt is asked for again. */
  revision?: string;
  /** @internal Its `afterTool` hides nothing from the model, so an interrupt may skip it. */
  onlyAppends?: boolean;
  tools?: readonly Tool[];
  commands?: readonly Command[];
  /** The schemas of its keys in the settings. A project's values for them wait for trust. */
  settings?: Readonly<Record<string, Schema>>;
  /** @internal Which of its `settings` are taken from Claude Code's files too. */
  claudeKeys?: readonly string[];
  /** @internal The variables that may hold its keys. Commands don't get them. */
  keyVariables?(settings: Readonly<JsonObject>): string[];
  /** @internal Is asked once the extension is loaded. */
  inventory?(context: Context): Promise<InventoryItem[]>;
  /** @internal What else in the project needs trust: for each file, what it would bring in. */
  needsTrust?(host: Host, setup: Setup): Promise<Record<string, string[]>>;
  /** @internal The plugins that a session would have, for the doctor's checks. */
  plugins?(host: Host, setup: Setup): Promise<Plugin[]>;
  /** @internal Its part of `harness doctor`, which has no session. Import the code inside it. */
  check?(checkup: Checkup): Promise<Finding[]>;
  /** A section of the system prompt. Asked for once, when the prompt is fixed. */
  prompt?(context: Context): MaybePromise<string | undefined>;
  /** Puts off `load` until one of these hooks is due. By default it runs before the session's first hook or command. */
  wakeOn?: readonly HookName[];
  /** Called at most once for each session. Keep the session's state in its closure. */
  // biome-ignore lint/suspicious/noConfusingVoidType: an extension need not have hooks
  load?(context: Context): MaybePromise<Hooks | undefined | void>;
}

export function defineExtension(extension: Extension): Extension {
  return extension;
}
