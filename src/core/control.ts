import type { Context, ServiceKey } from './extension.ts';
import type { PermissionMode } from './gate.ts';
import type { Effort, ModelInfo } from './model.ts';
import type { Spend } from './usage.ts';

export interface SessionSummary {
  id: string;
  /** The one that it was given, or else its first prompt. */
  title: string;
  lastAnswer: string;
  modifiedAt: number;
}

/** What a person may see and change of a session. A child session has no such service. */
export interface Control {
  readonly effort: Effort | undefined;
  /** Where requests go, without any password or query. Absent for a caller's own model. */
  readonly address: string | undefined;
  /** Absent until something is stored. */
  readonly logPath: string | undefined;
  /** By model, since the session began. */
  spend(): Spend[];
  knownModels(): Promise<Record<string, ModelInfo>>;
  setModel(name: string): Promise<void>;
  setMode(mode: PermissionMode): void;
  setEffort(effort: Effort | undefined): void;
  /** This project's, the latest first. */
  sessions(): Promise<SessionSummary[]>;
  /** Asks the front end to leave this session for that one, or for a new one. */
  switchTo(sessionId: string | undefined): void;
  /** Changes one value in the user's settings file, and gives the file's path. */
  saveSetting(path: string[], value: unknown): Promise<string>;
}

export const CONTROL: ServiceKey<Control> = { name: 'control' };

export function controlOf(context: Context): Control {
  const control = context.service(CONTROL);
  if (!control) throw new Error('A child session cannot do that.');
  return control;
}
