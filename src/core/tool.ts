import type { MaybePromise } from './async.ts';
import type { Context } from './extension.ts';
import type { Restrictions } from './gate.ts';
import type { JsonObject } from './json.ts';
import type { Content, SeenFile } from './messages.ts';
import type { ToolDeclaration } from './model.ts';
import type { Infer, Schema } from './schema.ts';
import type { Stage } from './shell.ts';
import type { View } from './ui.ts';

export interface PathEffect {
  kind: 'read' | 'write';
  /** A file, or a folder with everything in it. */
  path: string;
  /** `path` with its links resolved. It is filled in for a tool that leaves it out. */
  realPath?: string;
  /** @internal It is not what the tool is for, so a rule that allows the tool does not allow it. */
  isIncidental?: boolean;
}

export interface NetworkEffect {
  kind: 'network';
  host: string;
  /** @internal It is on this machine or its own network. Only a person, or a rule that names it, allows that. */
  isPrivate?: boolean;
}

export interface CommandEffect {
  kind: 'command';
  command: string;
  cwd: string;
  /** Set by a tool that passes its `restrictions` on to `spawn`: whether the call asks to run outside the sandbox. */
  sandbox?: 'inside' | 'outside';
  /** @internal The tool heeds `parts` in its `restrictions`. */
  canRunInParts?: boolean;
}

/** @internal Starts a program that stays to answer questions about the project. It need not change it, but may run its code. */
export interface ServerEffect {
  kind: 'server';
  /** As in the rule `Tool(name)`. */
  name: string;
  command: string;
  /** The program's path, when it lies in the project and so is the project's own code. */
  projectProgram?: string;
  /** It shares the localhost of the session's commands, and asks for other hosts as they do. */
  usesNetwork?: boolean;
}

/** @internal Types into a job's terminal, which makes its program run whatever the text says. */
export interface InputEffect {
  kind: 'input';
  /** The job's id, and the command that started it. */
  job: string;
  startedBy: string;
  /** What is typed, after what was typed before and has not been entered yet. */
  text: string;
  cwd: string;
  isConfined: boolean;
  /** Its sandbox has `.git` open, on the understanding that it runs only git. */
  canWriteGit: boolean;
  /** A shell may be the one to read it. */
  mayReachShell: boolean;
}

/** The published types lose these members, which they can't do in a union. */
interface InternalEffects {
  /** @internal */
  server: ServerEffect;
  /** @internal */
  input: InputEffect;
}

/** What a call will do. The gate, the scheduler and front ends go by this, never by a tool's name. */
export type Effect =
  | PathEffect
  | CommandEffect
  | NetworkEffect
  | InternalEffects[keyof InternalEffects]
  /** Changes nothing but the session's own state. */
  | {
      kind: 'session';
      /** @internal It drives something that the session runs, which may change things in turn. Plan mode refuses it. */
      drives?: boolean;
    }
  /** Acts only through a child session or `callTool`, whose calls are gated in turn. */
  | { kind: 'delegate' }
  /** May do anything. This is what a tool that declares nothing is taken to say. */
  | {
      kind: 'unknown';
      /** @internal Someone else's word for it: the call may run beside other reads and be asked for in plan mode, no more. */
      claimsReadOnly?: boolean;
      /** @internal What it would add to the model's powers, completing "it would …". A person or a rule must allow that. */
      grant?: string;
    };

export interface ToolOutput {
  content: string | Content[];
  isError?: boolean;
  /** What people are shown in place of `content`. */
  view?: View;
  seen?: SeenFile[];
  /** The tool has bounded its output itself and says how to get more, so none of it is cut. */
  paged?: boolean;
  /** @internal The tool has seen to the secrets in `content` itself. */
  isFiltered?: boolean;
  /** @internal How much of `content` the model gets, in place of the usual. */
  maxBytes?: number;
  /** @internal Of a command. One that has none was stopped, or goes on as a job. */
  exitCode?: number;
  /** @internal How each check in a command line came out, where that is known. */
  stages?: Stage[];
}

export interface RunOptions {
  signal: AbortSignal;
  /** Shows people output while the call runs. The model gets only the result. */
  onOutput(text: string): void;
  /** What the gate let a command through on. */
  restrictions?: Restrictions;
  /** @internal */
  callId?: string;
}

export interface Action {
  /** One line for people. */
  summary: string;
  effects?: Effect[];
  /** What a rule's specifier is compared with, as in `Tool(subject)`. */
  subject?: string;
  preview?: View;
  /** @internal It knows what to do with a mask in its input. Any other call that could pass one on is not run. */
  takesMasks?: boolean;
  /** A thrown error goes to the model as a failed result. After an abort, return what there is so far. */
  run(options: RunOptions): MaybePromise<ToolOutput | string>;
}

/** @internal How a tool is described to a small model. It still takes all its fields. */
export interface LeanForm {
  description: string;
  fields: readonly string[];
}

export interface Tool<Input = JsonObject> extends ToolDeclaration {
  /** Keeps the tool out of the request: the model finds it in an index and looks up its schema when needed. */
  deferred?: boolean;
  /** @internal For a model with a small window. `false` defers it. */
  lean?: LeanForm | false;
  /** @internal What slips in its input are mended by, where `inputSchema` says less. */
  fullSchema?: Schema;
  /** @internal Child sessions don't get it. */
  isTopOnly?: boolean;
  /** Says what the call would do. It must change nothing: it runs before approval, and may run more than once. */
  prepare(input: Input, context: Context): MaybePromise<Action>;
}

/** A tool that only names another. Everything downstream sees the call that it stands for. */
export interface ToolAlias extends ToolDeclaration {
  resolve(input: JsonObject): { name: string; input: JsonObject };
}

/** Declares a tool, inferring the type of its input from `inputSchema`. */
export function defineTool<const S extends Schema>(tool: Tool<Infer<S>> & { inputSchema: S }): Tool {
  // Input is checked against the schema before `prepare` sees it.
  return { ...tool, description: tool.description.trim() } as Tool;
}
