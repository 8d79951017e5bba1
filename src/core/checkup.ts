import type { Setup } from './extension.ts';
import type { Host } from './host.ts';
import type { JsonObject } from './json.ts';
import type { Plugin } from './plugins.ts';

/** What a check may look at. When the settings are broken, they are empty here. */
export interface Checkup {
  settings: Readonly<JsonObject>;
  setup: Setup;
  /** This machine. Whatever is still running on it is stopped when the checks are over. */
  host: Host;
  /** @internal Where the project is. The same holds for it. */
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
