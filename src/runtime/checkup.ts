import type { Host } from '../core/host.ts';
import type { Setup } from '../core/setup.ts';
import type { JsonObject } from '../util/index.ts';

/** What a check may look at. When the settings are broken, they are empty here. */
export interface Checkup {
  settings: Readonly<JsonObject>;
  setup: Setup;
  /** This machine. Whatever is still running on it is stopped when the checks are over. */
  host: Host;
  /** Where the project is. The same holds for it. */
  workspace: Host;
  signal: AbortSignal;
  plugins: readonly Plugin[];
  importModule(path: string): Promise<JsonObject>;
}

/** With a `warning`, harness works but does less. What is not `ok` must say how to mend it. */
export type Finding = { subject: string; detail: string } & (
  | { status: 'ok' }
  | { status: 'warning' | 'broken'; remedy: string }
);

export const countBroken = (findings: readonly Finding[]): number =>
  findings.filter(({ status }) => status === 'broken').length;

/** A line for each finding, with its remedy under it. */
export function findingsText(findings: readonly Finding[]): string {
  const width = Math.max(...findings.map(({ subject }) => subject.length));
  const lines = findings.flatMap((finding) => {
    const lead = `${finding.status.padEnd(7)}  ${finding.subject.padEnd(width)}  `;
    return [lead + finding.detail, ...(finding.status === 'ok' ? [] : [' '.repeat(lead.length) + finding.remedy])];
  });
  const broken = countBroken(findings);
  return `${lines.join('\n')}\n\n${broken === 0 ? 'Nothing is broken.' : `${broken} to mend.`}`;
}

/** An enabled plugin. Its paths are absolute, and `${CLAUDE_PLUGIN_ROOT}` is still to be expanded in what they hold. */
export interface Plugin {
  name: string;
  /** Managed settings turn it on. */
  isManaged?: boolean;
  /** `CLAUDE_PLUGIN_ROOT` and `CLAUDE_PLUGIN_DATA`, for its text and the environment of its processes. */
  variables: Readonly<Record<string, string>>;
  /** Folders that hold skill folders, or are one. */
  skills: readonly string[];
  /** Markdown files, or folders of them. */
  commands: readonly string[];
  agents: readonly string[];
  /** Modules that call `defineExtension`, or folders of them. */
  extensions?: readonly string[];
  /** Each as the `hooks` of a settings file. */
  hooks: readonly JsonObject[];
  /** By name, unchecked. */
  mcpServers: JsonObject;
  lspServers: JsonObject;
}
